"""Which of a folder's files hold the examples: batches, IDX files, tables or pictures."""

from pathlib import Path, PurePosixPath

import numpy as np

from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.sources import split_of
from nlplab.engine.data.tables import SUFFIXES as TABLES
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images import formats
from nlplab.engine.labs.images.class_folders import Placement, place_pictures
from nlplab.engine.messages import N_, Phrase, _

KINDS = "png jpg jpeg jfif bmp gif webp tif tiff pbm pgm ppm"
PICTURES = tuple(f".{kind}" for kind in KINDS.split())
PLOTS = 10  # so few pictures in one folder, beside other data, are only about that data


def choose_files(
    files: list[DataFile], level: str, source: object
) -> tuple[list[DataFile], Placement]:
    """Those of one kind, and what is known of them. `level` is that of the classes' folders."""
    idx_files = [file for file in files if formats.IDX_IMAGES.fullmatch(file.name)]
    pictures = [file for file in files if file.name.endswith(PICTURES)]
    tables = [f for f in files if f.name.endswith(TABLES) and f.name not in formats.CIFAR_NAMES]
    batches = [file for file in files if formats.CIFAR_BATCH.fullmatch(file.name)]
    if (tables or idx_files) and not any("batch" in file.name for file in batches):
        batches = []  # a model.pkl, say
    others = batches or idx_files or tables or [file for file in files if file.is_archive]
    plots = len(pictures) <= PLOTS and len({file.path.parent for file in pictures}) < 2
    if pictures and (not others or (len(pictures) >= len(others) and not plots)):
        placement = place_pictures(pictures, level, source)
        chosen = [file for file in pictures if file in placement.splits]
    elif batches or idx_files:
        placement = _each_once(others, files if len(files) > 1 else _beside(files[0]))
        chosen = list(placement.splits)
    else:
        chosen, placement = tables, Placement()
    for file in {*pictures, *tables}.difference(chosen):
        placement.left_out.setdefault(file, N_("of another kind than the examples"))
    return chosen, placement


def _each_once(files: list[DataFile], around: list[DataFile]) -> Placement:
    """Downloads often hold a file twice: in two spellings, two folders or two formats."""
    placement, firsts = Placement(), dict[tuple[str, str], DataFile]()
    for file in sorted(files, key=lambda file: (file.name, len(file.path.parts))):
        split = _split_named(file)
        batch = "" if formats.IDX_IMAGES.fullmatch(file.name) else Path(file.name).stem
        first, partner = firsts.setdefault((split, batch), file), formats.labels_file(file, around)
        if first is file:
            placement.splits[file], placement.label_files[file] = split, partner
            continue
        kept = placement.label_files[first]
        one, other = formats.decode(first, kept), formats.decode(file, partner or kept)
        if not all(np.array_equal(one.weights[name], other.weights[name]) for name in one.weights):
            message = _("{first} and {second} are of two data sets. Give each its own folder.")
            raise InputError(message.format(first=first, second=file))
        placement.left_out[file] = Phrase("a copy of {path}", path=first.path)
    for file in set(around).difference(placement.label_files.values()):
        if formats.IDX_LABELS.fullmatch(file.name) or file.name in formats.CIFAR_NAMES:
            placement.left_out[file] = N_("labels of no images that are read")
    return placement


def _split_named(file: DataFile) -> str:
    if file.name.startswith("t10k"):
        return "test"
    return split_of(file.name) or split_of(file.path.parent.name) or "train"


def _beside(file: DataFile) -> list[DataFile]:
    """For a batch or IDX file that was named alone: the files that may hold its labels."""
    if file.member is not None:
        return []
    found = (path for path in sorted(file.where.parent.iterdir()) if path.is_file())
    return [DataFile(PurePosixPath(path.name), path) for path in found]
