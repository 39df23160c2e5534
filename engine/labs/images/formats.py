"""Files of many images: CIFAR-10's batches, binary or pickled, and MNIST's IDX."""

import math
import re

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.folders import DataFile
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images.examples import Examples, Inputs
from nlplab.engine.labs.images.pickles import as_text, read_pickle
from nlplab.engine.messages import _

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
        message = _(
            "{file}: image {number:,} has label {label}, and the classes go from 0 to {last}."
        )
        number, label, last = wrong[0] + 1, examples.labels[wrong[0]], len(classes) - 1
        raise InputError(message.format(file=file, number=number, label=label, last=last))
    return Checkpoint(vars(examples), {"classes": classes})


def _cifar_batch(file: DataFile) -> Examples:
    data = file.read()
    if file.name.endswith(".bin"):
        if not data or len(data) % CIFAR_RECORD:
            message = _(
                "{file} is cut short or no CIFAR-10 batch: its {count:,} bytes are not a whole "
                "number of {each:,}-byte images."
            )
            raise InputError(message.format(file=file, count=len(data), each=CIFAR_RECORD))
        records = np.frombuffer(data, np.uint8).reshape(-1, CIFAR_RECORD)
        return Examples(records[:, 1:].reshape(-1, 3, 32, 32), records[:, 0].astype(np.int64))
    stored = read_pickle(data, file)
    try:
        labels = np.fromiter(stored["labels"], np.int64)
        if stored["data"].dtype != np.uint8 or not len(labels):
            raise TypeError
        return Examples(stored["data"].reshape(len(labels), 3, 32, 32), labels)
    except (KeyError, ValueError, TypeError, AttributeError, OverflowError):
        message = _(
            "{file} is no CIFAR-10 batch: it needs 'labels', and 'data' with 3,072 bytes for each."
        )
        raise InputError(message.format(file=file)) from None


def _cifar_classes(meta: DataFile | None) -> list[str]:
    if meta is None:
        return CIFAR_CLASSES.split()
    if meta.name.endswith(".txt"):
        return [line.strip() for line in meta.text().split("\n") if line.strip()]
    try:
        return list(map(as_text, read_pickle(meta.read(), meta)["label_names"]))
    except (KeyError, TypeError):
        raise InputError(_("{file} has no list of 'label_names'.", file=meta)) from None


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
        raise InputError(
            _("{file} needs its labels beside it, in {wanted}.", file=file, wanted=wanted)
        )
    images, labels = _idx_array(file, 3), _idx_array(partner, 1)
    if len(images) != len(labels):
        message = _("{file} has {images:,} images, but {partner} has {labels:,} labels.")
        raise InputError(
            message.format(file=file, images=len(images), partner=partner, labels=len(labels))
        )
    return Examples(images[:, None], labels.astype(np.int64))


def _idx_classes(file: DataFile, count: int) -> list[str]:
    if count == 10 and "fashion" in str(file).lower():
        return FASHION_CLASSES.split()
    return [str(label) for label in range(count)]


def _idx_array(file: DataFile, dimensions: int) -> Inputs:
    data, start = file.read(), 4 + 4 * dimensions
    if data[:4] != bytes([0, 0, 8, dimensions]) or len(data) < start:
        message = _("{file} is no IDX file of bytes in {dimensions} dimension(s).")
        raise InputError(message.format(file=file, dimensions=dimensions))
    shape = np.frombuffer(data, ">u4", dimensions, 4).tolist()
    if not 0 < math.prod(shape) == len(data) - start:
        message = _(
            "{file} is empty or damaged: its header promises {promised:,} bytes, and {count:,} "
            "follow."
        )
        raise InputError(
            message.format(file=file, promised=math.prod(shape), count=len(data) - start)
        )
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)
