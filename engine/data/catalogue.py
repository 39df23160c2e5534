"""The data sets that have a name: where they are, whose they are, and how to fetch them."""

import hashlib
import os
import re
import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import quote, urlsplit

from nlplab.assets import ASSETS
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.files import reason
from nlplab.engine.machine import cache_folder
from nlplab.engine.messages import _, join_list, join_sentences

TIMEOUT = 8  # seconds of silence before a download gives up
RETRY_PAUSES = (0.2, 0.5, 1.0)  # seconds before each further try of a download that was cut
MIRROR_ADVICE = _("NLPLAB_MIRROR names a host to use instead (as HF_ENDPOINT does for models).")

OnProgress = Callable[[str, int, int], None]  # file name, bytes so far, bytes in all (0: unknown)


@dataclass(frozen=True)
class DataSet:
    name: str
    about: str
    licence: str
    credit: str
    megabytes: float
    url: str = ""
    files: dict[str, str] = field(default_factory=dict)  # name: SHA-256, md5:... or git:...
    remote_names: dict[str, str] = field(default_factory=dict)
    encodings: dict[str, str] = field(default_factory=dict)  # for files that are not UTF-8
    supply: str = ""
    bundled: bool = False
    later: list[str] = field(default_factory=list)  # files that an older copy lacks

    @property
    def cache(self) -> Path:
        return cache_folder() / "data" / self.name

    def find(self) -> Path | None:
        """Its folder, in $NLPLAB_DATA or else in the cache."""
        if self.bundled:
            return ASSETS / "data" / self.name
        shared = os.environ.get("NLPLAB_DATA")
        folders = [Path(shared).expanduser().absolute() / self.name] if shared else []
        return next((folder for folder in [*folders, self.cache] if any(folder.glob("*"))), None)

    def require(self) -> Path:
        if folder := self.find():
            return folder
        download = _("`nlplab data get {name}` downloads it.", name=self.name)
        how = download if self.url else self.by_hand()
        raise InputError(_("{name} is not on this machine. {how}", name=self.name, how=how))

    def missing(self, folder: Path) -> list[str]:
        """Of the `later` files. A packed one, such as train.json.gz, counts as there."""
        return [file for file in self.later if not any(folder.glob(f"{file}*"))]

    def shortfall(self) -> str:
        """A sentence on what the copy on this machine lacks. Empty if it is whole."""
        folder = self.require()
        if not (missing := self.missing(folder)):
            return ""
        how = _("Downloading the set again (`nlplab data get {name}`) adds it.", name=self.name)
        if folder != self.cache:
            how = _("It is in {url}", url=self.url)
        message = _("This copy of {name} lacks {missing}, so the rest is used. {how}")
        return message.format(name=self.name, missing=join_list(missing), how=how)

    def by_hand(self) -> str:
        what = _(self.supply) or _(
            "Fetch {files} from {url}", files=join_list(map(self.remote, self.files)), url=self.url
        )
        message = _("{what}, and put the files in {cache} or in $NLPLAB_DATA/{name}.")
        return message.format(what=what, cache=self.cache, name=self.name)

    def remote(self, file: str) -> str:
        return self.remote_names.get(file, file)

    def download(self, on_progress: OnProgress = lambda *_progress: None) -> Path:
        """Fetch and check every file. The folder appears only when it is whole."""
        if not self.url:
            message = _("{name} cannot be downloaded as it is. {advice}")
            raise InputError(message.format(name=self.name, advice=self.by_hand()))
        unfinished = self.cache.with_name(f".{self.name}.partial")  # a retry keeps whole files
        site, is_older_copy = _mirrored(self.url), any(self.cache.glob("*"))
        wanted = self.missing(self.cache) if is_older_copy else list(self.files)
        for file in wanted:
            url = site + quote(self.remote(file))
            try:
                _fetch(url, self.files[file], unfinished / file, on_progress)
            except (OSError, ValueError) as error:
                message = _("Cannot get {file} from {host}: {cause}.")
                problem = message.format(file=file, host=_host(url), cause=_cause(error))
                raise RunError(join_sentences(problem, MIRROR_ADVICE, self.by_hand())) from None
        if is_older_copy:
            for file in wanted:
                (unfinished / file).replace(self.cache / file)
        else:
            unfinished.replace(self.cache)
        return self.cache


def _mirrored(url: str) -> str:
    """With $NLPLAB_MIRROR in place of the host. The checksums make any mirror safe to use."""
    mirror = os.environ.get("NLPLAB_MIRROR", "").strip()
    if not mirror:
        return url
    if not re.match(r"https?://[^/]", mirror, re.IGNORECASE):
        raise InputError(
            _("NLPLAB_MIRROR should be an address that starts with https:// or http://.")
        )
    return mirror.rstrip("/") + urlsplit(url).path


def _host(url: str) -> str:
    """Without the password that an address may hold."""
    return url.split("/")[2].rpartition("@")[2]


def _fetch(url: str, checksum: str, path: Path, on_progress: OnProgress) -> None:
    import pooch

    pooch.get_logger().setLevel("ERROR")
    by_git = checksum.startswith("git:")  # which pooch cannot check
    for pause in (*RETRY_PAUSES, None):
        meter = _Meter(path.name, on_progress)
        downloader = pooch.HTTPDownloader(meter, 1 << 16, timeout=TIMEOUT)
        try:
            known = None if by_git else checksum
            pooch.retrieve(url, known, path.name, path.parent, downloader=downloader)
            if by_git and _git_hash(path.read_bytes()) != checksum:
                path.unlink()
                raise ValueError("wrong hash")
            return
        except (OSError, ValueError) as error:
            if pause is None or not (meter.begun or _may_pass(error)):
                raise
            time.sleep(pause)


def _git_hash(content: bytes) -> str:
    return "git:" + hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _may_pass(error: Exception) -> bool:
    """A busy server or a dropped line may do better at once. No network at all fails quickly."""
    if (response := getattr(error, "response", None)) is not None:
        return response.status_code in (429, 500, 502, 503, 504)
    return "Connection aborted" in str(error) or "Connection broken" in str(error)


def _cause(error: Exception) -> str:
    if "Missing dependencies for SOCKS" in str(error):
        return _("your proxy speaks SOCKS, whose library is missing (pip install PySocks)")
    if (response := getattr(error, "response", None)) is not None:
        return _("the server answered {status}", status=response.status_code)
    if hasattr(error, "request"):  # first: some errors of requests are ValueErrors too
        proxy = "proxy" in str(error).lower()
        return _("the connection to your proxy failed") if proxy else _("the connection failed")
    return _("what arrived does not match its checksum") if "hash" in str(error) else reason(error)


class _Meter:
    """The progress bar that pooch expects, passing its numbers on."""

    def __init__(self, file: str, on_progress: OnProgress) -> None:
        self.file, self.on_progress = file, on_progress
        self.done = self.total = 0
        self.begun = False

    def update(self, size: int) -> None:
        self.begun = True
        self.done += size
        done = min(self.done, self.total or self.done)  # pooch counts the last chunk as whole
        self.on_progress(self.file, done, self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """pooch calls this; there is nothing to release."""


@cache
def catalogue() -> dict[str, DataSet]:
    entries = tomllib.loads((ASSETS / "catalogue.toml").read_text("utf-8"))
    return {name: DataSet(name, **fields) for name, fields in entries.items()}


def find_data_set(name: str) -> DataSet:
    if name not in catalogue():
        raise InputError(
            _("No data set is called {name}. `nlplab data list` shows them.", name=quoted(name))
        )
    return catalogue()[name]
