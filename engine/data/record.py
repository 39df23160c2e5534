"""data.json: what a run was trained on, so that it can tell later whatever the files become."""

import base64
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from hashlib import blake2b
from pathlib import Path

from nlplab.engine.data.intake import Splits
from nlplab.engine.data.reader import E, Reader
from nlplab.engine.data.report import DataReport
from nlplab.engine.errors import InputError
from nlplab.engine.files import reason, write_atomically
from nlplab.engine.messages import _

HASH_BYTES = 6  # among a million examples, one chance in 300 million to mistake another for them


def key_hash(key: str, size: int = HASH_BYTES) -> bytes:
    return blake2b(key.encode(errors="replace"), digest_size=size).digest()


def fingerprint(splits: Splits[E], reader: Reader[E]) -> str:
    """Of the examples alone: their order, and their files' names and formats, do not count."""
    total = 0
    for split, examples in splits.examples.items():
        for example, key in zip(examples, splits.keys[split], strict=True):
            total += int.from_bytes(key_hash("\0".join((split, key, *reader.content(example))), 16))
    return f"{total % (1 << 128):032x}"


@dataclass(frozen=True)
class Record:
    report: DataReport
    fingerprint: str
    hashes: dict[str, frozenset[bytes]]  # of each split's keys
    first_release: bool = False  # split as release 0.1 did it
    certain: bool = True  # False if the run began before this was taken, and its files may differ

    @classmethod
    def of(cls, splits: Splits[E], reader: Reader[E]) -> "Record":
        hashes = {split: frozenset(map(key_hash, keys)) for split, keys in splits.keys.items()}
        return cls(splits.report, fingerprint(splits, reader), hashes)

    def has(self, split: str, key: str) -> bool:
        return key_hash(key) in self.hashes.get(split, ())

    def change_to(self, now: "Record") -> str:
        """How the data differs now, in words. Empty if it does not."""
        if now.fingerprint == self.fingerprint:
            return ""
        old, new = (frozenset[bytes]().union(*each.hashes.values()) for each in (self, now))
        unit, added, gone = _(self.report.unit), len(new - old), len(old - new)
        if added and gone:
            return _("{unit}: {added:,} new and {gone:,} gone", unit=unit, added=added, gone=gone)
        if added:
            return _("{unit}: {added:,} new", unit=unit, added=added)
        if gone:
            return _("{unit}: {gone:,} gone", unit=unit, gone=gone)
        if self.hashes != now.hashes:
            return _("its files now give other splits")
        return _("some {unit} were edited or repeated", unit=unit)

    def write(self, path: Path) -> None:
        hashes = {split: _packed(each) for split, each in self.hashes.items()}
        stored = vars(self) | {"report": asdict(self.report), "hashes": hashes}
        write_atomically(path, json.dumps(stored, indent=1).encode(), durable=True)

    @classmethod
    def read(cls, path: Path) -> "Record":
        try:
            stored = json.loads(path.read_bytes())
            hashes = {split: _unpacked(text) for split, text in stored["hashes"].items()}
            report = DataReport.from_json(stored["report"])
            return cls(**stored | {"report": report, "hashes": hashes})
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                _("{path} is damaged: {reason}", path=path, reason=reason(error))
            ) from None


def _packed(hashes: Iterable[bytes]) -> str:
    return base64.b64encode(b"".join(hashes)).decode()


def _unpacked(text: str) -> frozenset[bytes]:
    data = base64.b64decode(text)
    return frozenset(data[at : at + HASH_BYTES] for at in range(0, len(data), HASH_BYTES))
