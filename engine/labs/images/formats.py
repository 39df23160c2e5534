"""Files of many images: CIFAR-10's batches, binary or pickled, and MNIST's IDX."""

import math
import re

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.folders import DataFile
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images.examples import Examples, Inputs
from nlplab.engine.labs.images.pickles import as_text, read_pickle

CIFAR_RECORD = 1 + 3 * 32 * 32  # a label, then the red, green and blue planes
CIFAR_BATCH = re.compile(r".*\.(bin|pkl|pickle)|(data|test)_batch(_\d+)?")
CIFAR_NAMES = ("batches.meta", "batches.meta.txt")
CIFAR_CLASSES = "airplane automobile bird cat deer dog frog horse ship truck"
FASHION_CLASSES = "t-shirt trousers pullover dress coat sandal shirt sneaker bag boot"
IDX_IMAGES = re.compile(r"(.*)images[-._]idx3([-._]ubyte)?")
IDX_LABELS = re.compile(r"(.*)labels[-._]idx1([-._]ubyte)?")


def decode(file: DataFile, partner: DataFile | None) -> Checkpoint:
    """`inputs` and `labels`, and in `meta` the classes. `partner` is its `labels_file`."""
    if IDX_IMAGES.fullmatch(file.name):
        examples = _idx_examples(file, partner)
        classes = _idx_classes(file, 1 + int(examples.labels.max()))
    else:
        examples, classes = _cifar_batch(file), _cifar_classes(partner)
    if len(wrong := np.flatnonzero((examples.labels < 0) | (examples.labels >= len(classes)))):
        raise InputError(
            f"{file}: image {wrong[0] + 1:,} has label {examples.labels[wrong[0]]}, "
            f"and the classes go from 0 to {len(classes) - 1}."
        )
    return Checkpoint(vars(examples), {"classes": classes})


def _cifar_batch(file: DataFile) -> Examples:
    data = file.read()
    if file.name.endswith(".bin"):
        if not data or len(data) % CIFAR_RECORD:
            raise InputError(
                f"{file} is cut short or no CIFAR-10 batch: its {len(data):,} bytes "
                f"are not a whole number of {CIFAR_RECORD:,}-byte images."
            )
        records = np.frombuffer(data, np.uint8).reshape(-1, CIFAR_RECORD)
        return Examples(records[:, 1:].reshape(-1, 3, 32, 32), records[:, 0].astype(np.int64))
    stored = read_pickle(data, file)
    try:
        labels = np.fromiter(stored["labels"], np.int64)
        if stored["data"].dtype != np.uint8 or not len(labels):
            raise TypeError
        return Examples(stored["data"].reshape(len(labels), 3, 32, 32), labels)
    except (KeyError, ValueError, TypeError, AttributeError, OverflowError):
        cause = "it needs 'labels', and 'data' with 3,072 bytes for each"
        raise InputError(f"{file} is no CIFAR-10 batch: {cause}.") from None


def _cifar_classes(meta: DataFile | None) -> list[str]:
    if meta is None:
        return CIFAR_CLASSES.split()
    if meta.name.endswith(".txt"):
        return [line.strip() for line in meta.text().split("\n") if line.strip()]
    try:
        return list(map(as_text, read_pickle(meta.read(), meta)["label_names"]))
    except (KeyError, TypeError):
        raise InputError(f"{meta} has no list of 'label_names'.") from None


def labels_file(images: DataFile, files: list[DataFile]) -> DataFile | None:
    """The file with a batch's class names or an IDX file's labels: of several, the closest."""
    if idx := IDX_IMAGES.fullmatch(images.name):
        found = [f for f in files if (m := IDX_LABELS.fullmatch(f.name)) and m[1] == idx[1]]
    else:
        found = [file for file in files if file.name in CIFAR_NAMES]
    return min(found, key=lambda file: file.path.parent != images.path.parent, default=None)


def _idx_examples(file: DataFile, partner: DataFile | None) -> Examples:
    if partner is None:
        wanted = re.sub("images(.)idx3", r"labels\1idx1", file.name)
        raise InputError(f"{file} needs its labels beside it, in {wanted}.")
    images, labels = _idx_array(file, 3), _idx_array(partner, 1)
    if len(images) != len(labels):
        raise InputError(
            f"{file} has {len(images):,} images, but {partner} has {len(labels):,} labels."
        )
    return Examples(images[:, None], labels.astype(np.int64))


def _idx_classes(file: DataFile, count: int) -> list[str]:
    if count == 10 and "fashion" in str(file).lower():
        return FASHION_CLASSES.split()
    return [str(label) for label in range(count)]


def _idx_array(file: DataFile, dimensions: int) -> Inputs:
    data, start = file.read(), 4 + 4 * dimensions
    if data[:4] != bytes([0, 0, 8, dimensions]) or len(data) < start:
        raise InputError(f"{file} is no IDX file of bytes in {dimensions} dimension(s).")
    shape = np.frombuffer(data, ">u4", dimensions, 4).tolist()
    if not 0 < math.prod(shape) == len(data) - start:
        raise InputError(
            f"{file} is empty or damaged: its header promises {math.prod(shape):,} bytes, "
            f"and {len(data) - start:,} follow."
        )
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)
