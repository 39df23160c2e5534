"""Finding a Hugging Face model's files. Only data is fetched, never code."""

import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nlplab.engine.data.catalogue import TIMEOUT, OnProgress
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.files import reason
from nlplab.engine.hub.names import HUB
from nlplab.engine.messages import _

TEXT_FILES = re.compile(r"[^/]+\.(json|txt|model)")
# The older format is fetched only where the newer is missing.
WEIGHT_FILES = (r"model(-\d+-of-\d+)?\.safetensors", r"pytorch_model(-\d+-of-\d+)?\.bin")
VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
NO_WEIGHTS = _("{name} has neither model.safetensors nor pytorch_model.bin.")


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Three libraries read a model's files, and each has its own errors for a damaged one."""
    try:
        yield
    except (InputError, RunError):
        raise
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(_("Cannot open {name}: {cause}", name=name, cause=cause)) from error


def require_extra(name: str) -> None:
    try:
        installed = find_spec("transformers") is not None
    except ImportError:
        installed = False
    if not installed:
        message = _(
            "{name} needs the transformers library. In nlplab's folder, install the extra `hf` "
            "with: pip install '.[hf]'. Elsewhere: pip install 'transformers>=5,<6'"
        )
        raise InputError(message.format(name=name))


def find(name: str, with_weights: bool = True) -> Path | None:
    """The folder of `hf:NAME`, `hf:NAME@REVISION` or `hf:/FOLDER`, if it is on this machine."""
    require_extra(name)
    path = Path(name.removeprefix(HUB))
    if path.is_absolute():
        if not path.is_dir():
            raise InputError(_("{path} does not exist.", path=path))
        if with_weights and not weights_in(path):
            raise InputError(NO_WEIGHTS.format(name=path))
        return path
    from huggingface_hub import try_to_load_from_cache

    repository, revision = _repository(name)
    config = try_to_load_from_cache(repository, "config.json", revision=revision)
    if not (isinstance(config, str) and has_vocabulary(folder := Path(config).parent)):
        return None
    return None if with_weights and not _has_every_shard(folder) else folder


def _weight_names(names: Sequence[str]) -> list[str]:
    formats = ([name for name in names if re.fullmatch(each, name)] for each in WEIGHT_FILES)
    return next(filter(None, formats), [])


def weights_in(folder: Path) -> list[Path]:
    return [folder / name for name in _weight_names([file.name for file in folder.iterdir()])]


def has_vocabulary(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in VOCABULARIES)


def _has_every_shard(folder: Path) -> bool:
    weights = weights_in(folder)
    shards = re.search(r"of-(\d+)", weights[0].name) if weights else None
    return len(weights) >= (int(shards[1]) if shards else 1)


def _repository(name: str) -> tuple[str, str | None]:
    repository, _at, revision = name.removeprefix(HUB).partition("@")
    if not re.fullmatch(r"(\w[\w.-]{0,95}/)?\w([\w.-]{0,94}\w)?", repository, re.ASCII):
        message = _(
            "{name} is no folder and no name on Hugging Face, such as "
            "hf:google-bert/bert-base-chinese."
        )
        raise InputError(message.format(name=quoted(name, 200)))
    return repository, revision or None


def fetch(name: str, on_progress: OnProgress | None = None, with_weights: bool = True) -> Path:
    """`find`, downloading if need be. Without `on_progress`, the hub's client draws its bars."""
    if folder := find(name, with_weights):
        return folder
    from huggingface_hub import HfApi

    from nlplab.engine.hub.failures import explained

    repository, revision = _repository(name)
    api = HfApi(os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
    try:
        listing = api.model_info(repository, revision=revision, timeout=TIMEOUT).siblings or []
        files = [each.rfilename for each in listing]
        weights = _weight_names(files)
        if not weights or "config.json" not in files:
            message = _("{name} has no config.json.") if weights else NO_WEIGHTS
            raise InputError(message.format(name=name))
        # config.json comes last of the small files, so that `find` can tell that all have come.
        small = sorted(filter(TEXT_FILES.fullmatch, files), key=lambda file: file == "config.json")
        for file in small + weights if with_weights else small:
            meter = _meter(file, on_progress) if on_progress else None
            path = api.hf_hub_download(repository, file, revision=revision, tqdm_class=meter)
    except (InputError, RunError):
        raise
    except Exception as error:
        raise explained(error, api, repository, revision) from None
    return Path(path).parent


def _meter(file: str, on_progress: OnProgress) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Meter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            quiet = {"file": io.StringIO(), "disable": False, "mininterval": 0.3}
            super().__init__(*arguments, **options | quiet)  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            on_progress(file, int(self.n), int(self.total or 0))

    return Meter


def pinned(name: str, folder: Path) -> str | None:
    """A name that will always mean these weights. A folder of the user's has none."""
    if Path(name.removeprefix(HUB)).is_absolute():
        return None
    return f"{HUB}{_repository(name)[0]}@{folder.name}"


def read_config(name: str) -> dict[str, Any]:
    return read_json(fetch(name, with_weights=False) / "config.json")


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(
            _("{path} is damaged: {reason}", path=path, reason=reason(error))
        ) from None
