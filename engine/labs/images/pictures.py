"""Picture files of any depth and mode, as small squares of bytes."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageOps

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.folders import MAX_BYTES, DataFile
from nlplab.engine.errors import InputError
from nlplab.engine.files import check_size
from nlplab.engine.labs.images.examples import Inputs
from nlplab.engine.messages import _

KINDS = ["PNG", "JPEG", "BMP", "GIF", "WEBP", "TIFF", "PPM"]  # none starts a program
DEEP = {"I": _("16- or 32-bit"), "F": _("floating-point")}  # by the first letter of Pillow's mode
WHITES = (1, 15, 255, 4095, 65535)
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)


def decode_pictures(files: Sequence[DataFile], side: int, whites: Mapping[str, int]) -> Checkpoint:
    """`inputs` (files, 3, side, side), and in `meta` the files that could not be read.

    A deep picture does not say which value is white: 12-bit scans come in 16-bit files, and
    floats end at 1 or at 255. So the brightest pixel of them all chooses one of `WHITES`.
    """
    what = _("An array of {count:,} images of that --side", count=len(files))
    check_size(len(files) * 3 * side * side, what, MAX_BYTES)
    images = np.zeros((len(files), 3, side, side), np.uint8)
    whites, deep, damaged = dict(whites), {}, []
    for index, file in enumerate(files):
        try:
            image = _open(file, side)
            if (kind := image.mode[0]) in DEEP:
                whites[kind] = max(whites.get(kind, 0), _white_for(np.asarray(image), file))
                deep[index] = kind
            else:
                images[index] = _square(image, side)
        except DAMAGE:
            damaged.append(index)
    for index, kind in deep.items():
        images[index] = _square(_in_bytes(_open(files[index], side), whites[kind]), side)
    meta = {"whites": whites, "deep": sorted(set(deep.values())), "damaged": damaged}
    return Checkpoint({"inputs": images}, meta)


def _open(file: DataFile, side: int) -> Image.Image:
    image = Image.open(io.BytesIO(file.read()), formats=KINDS)
    image.draft("RGB", (2 * side, 2 * side))  # a large JPEG decodes far faster when small
    return ImageOps.exif_transpose(image)


def _white_for(values: Inputs, file: DataFile) -> int:
    low, high = values.min(), values.max()
    if not 0 <= low <= high <= WHITES[-1]:
        message = _(
            "{file} has values from {low:g} to {high:g}, so which are black and white is not "
            "known. Scale the images to run from 0 to 1, 255, 4095 or 65535."
        )
        raise InputError(message.format(file=file, low=low, high=high))
    return next(white for white in WHITES if high <= white)


def _in_bytes(image: Image.Image, white: int) -> Image.Image:
    """Pillow's own `convert` would clip at 255."""
    gain = 255 / white if white < 255 else 256 / (white + 1)
    return Image.fromarray((np.asarray(image) * gain).astype(np.uint8))


def _square(image: Image.Image, side: int) -> Inputs:
    if image.has_transparency_data:
        image = _on_paper(image.convert("RGBA"))
    return np.asarray(ImageOps.fit(image.convert("RGB"), (side, side))).transpose(2, 0, 1)


def _on_paper(image: Image.Image) -> Image.Image:
    """White paper, unless the drawing is all white too."""
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    if np.asarray(on_white).min() == 255 and np.asarray(image)[..., 3].any():
        return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image)
    return on_white
