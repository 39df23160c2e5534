"""`demo` data, all synthetic: coloured shapes, and three spiral arms in the plane."""

from functools import cache

import numpy as np

from nlplab.engine.labs.images.examples import Examples, Form, Labelled
from nlplab.engine.messages import pgettext

SIDE = 16
# Each class as it is stored, and as it is shown.
SHAPES = {
    "disc": pgettext("class", "disc"),
    "ring": pgettext("class", "ring"),
    "square": pgettext("class", "square"),
    "frame": pgettext("class", "frame"),
    "triangle": pgettext("class", "triangle"),
    "plus": pgettext("class", "plus"),
    "cross": pgettext("class", "cross"),
    "bars": pgettext("class", "bars"),
}
ARMS = {f"arm {number}": pgettext("class", "arm {number}", number=number) for number in (1, 2, 3)}


def as_shown(classes: list[str]) -> list[str]:
    """The demo's classes in the user's language. Any other data's stay as they are."""
    for names in (SHAPES, ARMS):
        if classes == list(names):
            return list(names.values())
    return classes


def shapes(count: int, seed: int) -> Examples:
    """Of any colour, size and tilt, on noise. Only the outline tells the class."""
    random = np.random.default_rng(seed)

    def drawn(low: float, high: float, channels: int = 1) -> np.ndarray:
        return random.uniform(low, high, (count, channels, 1, 1)).astype(np.float32)

    line = np.linspace(-1, 1, SIDE, dtype=np.float32)
    across, down = line - drawn(-0.2, 0.2), line[:, None] - drawn(-0.2, 0.2)
    tilt, size = drawn(-0.3, 0.3), drawn(0.5, 0.8)
    x = (across * np.cos(tilt) + down * np.sin(tilt)) / size
    y = (down * np.cos(tilt) - across * np.sin(tilt)) / size
    radius, box = np.hypot(x, y), np.maximum(abs(x), abs(y))
    outside = [  # how far each pixel is outside the shape
        radius - 1,
        abs(radius - 0.8) - 0.22,
        box - 0.85,
        abs(box - 0.75) - 0.18,
        np.maximum(abs(x) * 0.87 - y / 2 - 0.5, y - 0.8),
        np.maximum(np.minimum(abs(x), abs(y)) - 0.25, box - 1),
        np.maximum(abs(abs(x) - abs(y)) * 0.7 - 0.22, radius - 1.15),
        np.maximum(abs(abs(y) - 0.55) - 0.22, abs(x) - 1),
    ]
    labels = np.arange(count) % len(SHAPES)
    cover = np.clip(0.5 - 5 * np.choose(labels[:, None, None, None], outside), 0, 1)
    pixels = cover * drawn(70, 255, 3) + (1 - cover) * drawn(0, 90, 3)
    pixels += 14 * random.standard_normal(pixels.shape, np.float32)
    return Examples(pixels.clip(0, 255).astype(np.uint8), labels)


def spirals(count: int, seed: int) -> Examples:
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    radius = random.uniform(0.06, 1, count)
    angle = 2 * np.pi * (labels / 3 + radius) + random.normal(0, 0.3, count)
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return Examples(points.astype(np.float32), labels)


@cache
def demo_data(kind: str) -> Labelled:
    if kind == "spirals":
        splits = {"train": spirals(1500, 0), "test": spirals(300, 1)}
        return Labelled(splits, list(ARMS), Form([2], ["x", "y"]))
    return Labelled(
        {"train": shapes(4000, 0), "test": shapes(800, 1)}, list(SHAPES), Form([3, SIDE, SIDE])
    )
