"""Readers of images: CIFAR-10 (binary or pickled), MNIST's IDX, and a folder for each class."""

import io
import math
import re
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

import numpy as np

from nlplab.engine.data.sources import SPLIT_WORDS, split_of
from nlplab.engine.errors import InputError
from nlplab.engine.files import decode
from nlplab.engine.labs.images.bundle import Member, check_size
from nlplab.engine.labs.images.examples import Examples, Inputs, Labelled
from nlplab.engine.labs.images.pickles import as_text, read_pickle

CIFAR_RECORD = 1 + 3 * 32 * 32  # a label, then the red, green and blue planes
CIFAR_BATCH = re.compile(r".*\.(bin|pkl|pickle)|(data|test)_batch(_\d+)?")
CIFAR_CLASSES = "airplane automobile bird cat deer dog frog horse ship truck"
FASHION_CLASSES = "t-shirt trousers pullover dress coat sandal shirt sneaker bag boot"
IDX_IMAGES = re.compile(r"(.*)images[-._]idx3([-._]ubyte)?")
PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".pgm", ".ppm")


def split_named(member: Member) -> str:
    return "test" if member.name.startswith("t10k") else split_of(Path(member.name)) or "train"


def _gathered(parts: list[tuple[Member, Examples]]) -> dict[str, Examples]:
    splits: dict[str, list[Examples]] = defaultdict(list)
    for member, examples in parts:
        if examples.inputs.shape[1:] != parts[0][1].inputs.shape[1:]:
            raise InputError(
                f"{member.where} and {parts[0][0].where} hold different sizes of image."
            )
        splits[split_named(member)].append(examples)
    return {split: Examples.joined(each) for split, each in splits.items()}


def read_cifar(batches: list[Member], members: list[Member]) -> Labelled:
    # A batch beside its own compressed copy counts once.
    unique = {member.name: member for member in reversed(batches)}
    classes = _cifar_classes(members)
    parts = [(member, _cifar_batch(member)) for _, member in sorted(unique.items())]
    for member, examples in parts:
        if len(wrong := np.flatnonzero((examples.labels < 0) | (examples.labels >= len(classes)))):
            label = examples.labels[wrong[0]]
            raise InputError(
                f"{member.where}: image {wrong[0] + 1:,} has label {label}, "
                f"and the classes go from 0 to {len(classes) - 1}."
            )
    return Labelled(_gathered(parts), classes)


def _cifar_batch(member: Member) -> Examples:
    data = member.read()
    if member.name.endswith(".bin"):
        if not data or len(data) % CIFAR_RECORD:
            raise InputError(
                f"{member.where} is cut short or no CIFAR-10 batch: its {len(data):,} bytes "
                f"are not a whole number of {CIFAR_RECORD:,}-byte images."
            )
        records = np.frombuffer(data, np.uint8).reshape(-1, CIFAR_RECORD)
        return Examples(records[:, 1:].reshape(-1, 3, 32, 32), records[:, 0].astype(np.int64))
    stored = read_pickle(data, member.where)
    try:
        labels = np.fromiter(stored["labels"], np.int64)
        if stored["data"].dtype != np.uint8 or not len(labels):
            raise TypeError
        return Examples(stored["data"].reshape(len(labels), 3, 32, 32), labels)
    except (KeyError, ValueError, TypeError, AttributeError, OverflowError):
        cause = "it needs 'labels', and 'data' with 3,072 bytes for each"
        raise InputError(f"{member.where} is no CIFAR-10 batch: {cause}.") from None


def _cifar_classes(members: list[Member]) -> list[str]:
    for member in members:
        if member.name == "batches.meta.txt":
            lines = decode(member.read(), member.where).split("\n")
            return [line.strip() for line in lines if line.strip()]
        if member.name == "batches.meta":
            try:
                return list(map(as_text, read_pickle(member.read(), member.where)["label_names"]))
            except (KeyError, TypeError):
                raise InputError(f"{member.where} has no list of 'label_names'.") from None
    return CIFAR_CLASSES.split()


def read_idx(image_files: list[Member], members: list[Member]) -> Labelled:
    parts = []
    for member in {member.name: member for member in image_files}.values():
        wanted = re.sub("images(.)idx3", r"labels\1idx1", member.name)
        partner = next((each for each in members if each.name == wanted), None)
        if partner is None:
            raise InputError(f"{member.where} needs its labels beside it, in {wanted}.")
        images, labels = _idx_array(member, 3), _idx_array(partner, 1)
        if len(images) != len(labels):
            raise InputError(
                f"{member.where} has {len(images):,} images, "
                f"but {partner.where} has {len(labels):,} labels."
            )
        parts.append((member, Examples(images[:, None], labels.astype(np.int64))))
    count = 1 + max(int(examples.labels.max()) for _, examples in parts)
    fashion = count == 10 and "fashion" in str(image_files[0].where).lower()
    classes = FASHION_CLASSES.split() if fashion else [str(label) for label in range(count)]
    return Labelled(_gathered(parts), classes)


def _idx_array(member: Member, dimensions: int) -> Inputs:
    data, start = member.read(), 4 + 4 * dimensions
    if data[:4] != bytes([0, 0, 8, dimensions]) or len(data) < start:
        raise InputError(f"{member.where} is no IDX file of bytes in {dimensions} dimension(s).")
    shape = np.frombuffer(data, ">u4", dimensions, 4).tolist()
    if not 0 < math.prod(shape) == len(data) - start:
        raise InputError(
            f"{member.where} is empty or damaged: its header promises {math.prod(shape):,} bytes, "
            f"and {len(data) - start:,} follow."
        )
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)


def read_pictures(pictures: list[Member], members: list[Member], side: int) -> Labelled:
    """CLASS/any.png, or SPLIT/CLASS/any.png."""
    check_size(len(pictures) * 3 * side * side, f"{len(pictures):,} images of that --side")
    folders = [member.path.parts[:-1] for member in pictures]
    # Folders around them all, such as an archive's own, name nothing.
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    outer = min(len(list(shared)), max(map(len, folders)) - 1)
    placed: list[tuple[str, str, Member]] = []
    for member, folder in zip(pictures, folders, strict=True):
        names = folder[max(0, outer) :]
        split = SPLIT_WORDS.get(names[0].lower()) if len(names) > 1 else None
        if names:
            placed.append((split or "train", names[bool(split)], member))
    if not placed:
        raise InputError(f"{pictures[0].where}: put each class's images in a folder of its own.")
    classes = sorted({name for _, name, _ in placed})
    images = np.array([_decode_picture(member, side) for *_, member in placed])
    if (images == images[:, :1]).all():
        images = images[:, :1]
    every = Examples(images, np.array([classes.index(name) for _, name, _ in placed]))
    sides = np.array([split for split, *_ in placed])
    notes = []
    if others := len(members) - len(placed):
        notes.append(f"Files left out, as no image in a class's folder: {others:,}.")
    return Labelled({str(s): every[sides == s] for s in np.unique(sides)}, classes, notes=notes)


def _decode_picture(member: Member, side: int) -> Inputs:
    from PIL import Image, ImageOps

    try:
        kinds = ["PNG", "JPEG", "BMP", "GIF", "WEBP", "TIFF", "PPM"]  # none starts a program
        file = Image.open(io.BytesIO(member.read()), formats=kinds)
        file.draft("RGB", (2 * side, 2 * side))  # a large JPEG decodes far faster when small
        image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I"):  # 16 bits, which `convert` would clip
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            image = Image.alpha_composite(
                Image.new("RGBA", image.size, "white"), image.convert("RGBA")
            )
        return np.asarray(ImageOps.fit(image.convert("RGB"), (side, side))).transpose(2, 0, 1)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{member.where} is damaged, too large or no image.") from None
