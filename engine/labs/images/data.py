"""From DATA to labelled examples: choosing a reader, caching its work, and making the splits."""

import zlib
from dataclasses import replace
from pathlib import Path

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.cache import cached
from nlplab.engine.data.sources import Source, hold_out
from nlplab.engine.data.tables import SUFFIXES
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images import formats
from nlplab.engine.labs.images.bundle import ARCHIVES, Member, members_of
from nlplab.engine.labs.images.demo import demo_data
from nlplab.engine.labs.images.examples import MAX_CLASSES, Examples, Labelled
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.table import read_tables

HELD_OUT = 1000  # at most, for dev and for test


def load_splits(source: Source, settings: ImageSettings) -> Labelled:
    """With train, dev and test. Those that no file names are held out of train."""
    data = read_labelled(source, settings)
    splits, notes = dict(data.splits), list(data.notes)
    if "train" not in splits:
        if len(splits) > 1:
            raise InputError(f"{source.spec} has no training split.")
        splits = {"train": splits.popitem()[1]}
    if not 2 <= len(data.classes) <= MAX_CLASSES:
        cause = f"{len(data.classes):,} class(es), and the network needs 2 to {MAX_CLASSES:,}"
        raise InputError(f"{source.spec} has {cause}.")
    train = splits["train"]
    # By content, so that the copies of one example cannot end up on both sides.
    keys = [str(zlib.crc32(example.tobytes())) for example in train.inputs]
    rows = list(range(len(train)))
    for split in ("test", "dev"):
        if split not in splits:
            rows, held = hold_out(rows, keys.__getitem__, most=HELD_OUT)
            splits[split] = train[held or rows]
            if not held:
                notes.append(f"Too few examples to hold any out: {split} is the training data.")
    return replace(data, splits=splits | {"train": train[rows]}, notes=notes)


def fingerprint(data: Labelled) -> int:
    """Changes if the training split does."""
    train = data.splits["train"]
    return zlib.crc32(train.inputs.ravel().data, zlib.crc32(train.labels.tobytes()))


def read_labelled(source: Source, settings: ImageSettings) -> Labelled:
    if (path := source.path()) is None:
        return demo_data(settings.demo)
    files = [path] if path.is_file() else [member.where for member in members_of(path)]
    files += [member.where for member in _companions(path)]
    key = "images 1", str(path), source.encoding, settings.side, settings.label
    stored = cached(files, key, lambda: _packed(_decode(path, source.encoding, settings)))
    arrays, about = stored.weights, stored.meta
    splits = {s: Examples(arrays[f"{s}.inputs"], arrays[f"{s}.labels"]) for s in about["splits"]}
    return Labelled(splits, about["classes"], about["columns"], about["notes"])


def _packed(data: Labelled) -> Checkpoint:
    arrays = {f"{s}.{name}": a for s, each in data.splits.items() for name, a in vars(each).items()}
    return Checkpoint(arrays, vars(data) | {"splits": list(data.splits)})


def _decode(path: Path, encoding: str, settings: ImageSettings) -> Labelled:
    members = members_of(path)
    if batches := [m for m in members if formats.CIFAR_BATCH.fullmatch(m.name)]:
        return formats.read_cifar(batches, members + _companions(path))
    if image_files := [m for m in members if formats.IDX_IMAGES.fullmatch(m.name)]:
        return formats.read_idx(image_files, members + _companions(path))
    pictures = [m for m in members if m.name.endswith(formats.PICTURES)]
    tables = [m for m in members if m.name.endswith(SUFFIXES)]
    if len(pictures) > len(tables):
        return formats.read_pictures(pictures, members, settings.side)
    archives = [m.where for m in members if m.path.name.lower().endswith(ARCHIVES)]
    if archives and path.is_dir() and not tables:
        return _decode(archives[0], encoding, settings)
    if tables or [member.where for member in members] == [path]:
        return read_tables(tables or members, encoding, settings.label)
    raise InputError(f"{path} holds no CIFAR-10 batches, IDX files, table or folders of images.")


def _companions(path: Path) -> list[Member]:
    """For a single batch or IDX file: the files beside it that may hold its labels."""
    alone = members_of(path) if path.is_file() and not path.name.lower().endswith(ARCHIVES) else []
    if not alone or alone[0].name.endswith(SUFFIXES):
        return []
    beside = sorted([*path.parent.glob("batches.meta*"), *path.parent.glob("*labels?idx1*")])
    return [member for file in beside if file.is_file() for member in members_of(file)]
