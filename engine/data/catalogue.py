"""The data sets that have a name: where they are, whose they are, and how to fetch them."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import quote

from nlplab.assets import ASSETS
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.files import reason
from nlplab.engine.machine import cache_folder

TIMEOUT = 8  # seconds of silence before a download gives up

OnProgress = Callable[[str, int, int], None]  # file name, bytes so far, bytes in all (0: unknown)


@dataclass(frozen=True)
class DataSet:
    name: str
    about: str
    licence: str
    credit: str
    megabytes: float
    url: str = ""
    files: dict[str, str] = field(default_factory=dict)  # name: checksum
    remote_names: dict[str, str] = field(default_factory=dict)
    encodings: dict[str, str] = field(default_factory=dict)  # for files that are not UTF-8
    supply: str = ""

    @property
    def cache(self) -> Path:
        return cache_folder() / "data" / self.name

    def find(self) -> Path | None:
        """Its folder, in $NLPLAB_DATA or else in the cache."""
        shared = os.environ.get("NLPLAB_DATA")
        folders = [Path(shared).expanduser().absolute() / self.name] if shared else []
        return next((folder for folder in [*folders, self.cache] if any(folder.glob("*"))), None)

    def require(self) -> Path:
        if folder := self.find():
            return folder
        how = f"`nlplab data get {self.name}` downloads it." if self.url else self.by_hand()
        raise InputError(f"{self.name} is not on this machine. {how}")

    def by_hand(self) -> str:
        what = self.supply or f"Fetch {', '.join(map(self.remote, self.files))} from {self.url}"
        return f"{what}, and put the files in {self.cache} or in $NLPLAB_DATA/{self.name}."

    def remote(self, file: str) -> str:
        return self.remote_names.get(file, file)

    def download(self, on_progress: OnProgress = lambda *_: None) -> Path:
        """Fetch and check every file. The folder appears only when it is whole."""
        if not self.url:
            raise InputError(f"{self.name} cannot be downloaded as it is. {self.by_hand()}")
        import pooch

        pooch.get_logger().setLevel("ERROR")
        unfinished = self.cache.with_name(f".{self.name}.partial")  # a retry keeps whole files
        for file, checksum in self.files.items():
            downloader = pooch.HTTPDownloader(_Meter(file, on_progress), 1 << 16, timeout=TIMEOUT)
            try:
                url = self.url + quote(self.remote(file))
                pooch.retrieve(url, checksum, file, unfinished, downloader=downloader)
            except (OSError, ValueError) as error:
                raise RunError(f"Cannot get {file}: {_cause(error)}. {self.by_hand()}") from None
        unfinished.replace(self.cache)
        return self.cache


def _cause(error: Exception) -> str:
    if isinstance(error, ValueError):
        return "what arrived does not match its checksum"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return "the connection failed" if hasattr(error, "request") else reason(error)


class _Meter:
    """The progress bar that pooch expects, passing its numbers on."""

    def __init__(self, file: str, on_progress: OnProgress) -> None:
        self.file, self.on_progress = file, on_progress
        self.done = self.total = 0

    def update(self, size: int) -> None:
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
        raise InputError(f"No data set is called {quoted(name)}. `nlplab data list` shows them.")
    return catalogue()[name]
