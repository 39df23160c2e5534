"""A JSON file in the home folder that holds a small record for each exercise, or each lesson."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from nlplab.engine.files import write_atomically
from nlplab.engine.home import home_folder

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")
LOCK_SECONDS = 2


@dataclass(frozen=True)
class ProgressFile(Generic[Record]):
    name: str
    kind: type[Record]  # a dataclass whose fields all have defaults

    @property
    def path(self) -> Path:
        return home_folder() / self.name

    def read(self) -> dict[str, Record]:
        """With the one that changed last at the end. A damaged record costs no other."""
        try:
            stored = json.loads(self.path.read_bytes()).items()
        except (OSError, ValueError, AttributeError, RecursionError):
            return {}
        return {name: self.kind(**values) for name, values in stored if self._is_sound(values)}

    def _is_sound(self, values: object) -> bool:
        types = {each.name: each.type for each in fields(self.kind)}
        return isinstance(values, dict) and all(
            isinstance(value, types.get(key, ()))  # type: ignore[arg-type]
            for key, value in values.items()
        )

    def update(self, name: str, changed: Callable[[Record], Record]) -> None:
        """Under a lock, since two apps may be open. A read-only home only means forgetting."""
        from filelock import FileLock

        with suppress(OSError):
            home_folder().mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=LOCK_SECONDS):
                records = self.read()
                records[name] = changed(records.pop(name, self.kind()))
                stored = {key: asdict(record) for key, record in records.items()}
                write_atomically(self.path, json.dumps(stored, indent=1).encode())
