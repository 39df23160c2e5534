"""Where the weights are that a checkpoint leaves out, because they are its base's and frozen.

The hub keeps every revision of a model. A folder or a run may be changed or removed, so the cache
gets one copy of it, which serves all the runs on that base.
"""

import hashlib
import shutil
import tempfile
from pathlib import Path
from typing import Any

from nlplab.engine.errors import InputError
from nlplab.engine.files import reason
from nlplab.engine.hub.files import TEXT_FILES, weights_in
from nlplab.engine.hub.names import HUB
from nlplab.engine.machine import cache_folder
from nlplab.engine.messages import _
from nlplab.engine.runs.models import Model


def keep_base(model: Model) -> dict[str, str]:
    """Copy a folder's or a run's weights. Returns what a checkpoint says to find them again."""
    if model.folder:
        source = model.run.checkpoint_path(model.step).absolute()
    else:
        source = Path(model.name.removeprefix(HUB))
    fingerprint = _fingerprint(source)
    if not (copy := _copy_of(fingerprint)).exists():
        try:
            _copy(source, copy)
        except OSError as error:
            if not copy.exists():  # or else another run has just made it
                message = _("Cannot copy the base to {folder}: {cause}. NLPLAB_CACHE moves that.")
                raise InputError(message.format(folder=copy.parent, cause=reason(error))) from None
    return {"rest": str(source), "fingerprint": fingerprint}


def find_rest(meta: dict[str, Any]) -> str | Path:
    """A published model's name, or a checkpoint's file."""
    if "fingerprint" not in meta:
        return str(meta["rest"])
    source = place = Path(meta["rest"])
    if (copy := _copy_of(meta["fingerprint"])).exists():
        place = copy
    elif not source.exists() or _fingerprint(source) != meta["fingerprint"]:
        message = _(
            "This run holds only its changes to {base}, which has changed or is gone, and so "
            "is its copy, {copy}. Put either back as it was."
        )
        raise InputError(message.format(base=source, copy=copy))
    return f"{HUB}{place}" if place.is_dir() else place


def _copy_of(fingerprint: str) -> Path:
    return cache_folder() / "bases" / Path(fingerprint).name


def _model_files(folder: Path) -> list[Path]:
    small = (file for file in folder.iterdir() if TEXT_FILES.fullmatch(file.name))
    return sorted([*weights_in(folder), *filter(Path.is_file, small)])


def _fingerprint(source: Path) -> str:
    whole = hashlib.sha256()
    for path in _model_files(source) if source.is_dir() else [source]:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:32]


def _copy(source: Path, copy: Path) -> None:
    """It is moved into place when whole."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=copy.parent) as scratch:
        draft = Path(scratch) / "copy"
        if source.is_dir():
            draft.mkdir()
            for file in _model_files(source):
                shutil.copyfile(file, draft / file.name)
        else:
            shutil.copyfile(source, draft)
        draft.rename(copy)
