"""What every plot of a figure shares. Lengths are in inches."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nlplab.tui.render.canvas import fit
from nlplab.tui.render.theme import LIGHT

CHARACTER = 0.078  # about the width of a letter; a Chinese character is two


def add_axes(figure: Figure, width: float, height: float) -> Axes:
    return figure.add_axes((0, 0, width, height))


def colour(role: str) -> str:
    return str(getattr(LIGHT, role.partition(".")[0]))


def label(text: str, most: int = 28) -> str:
    return fit(text, most)
