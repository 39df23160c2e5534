"""Saying whose code made a picture."""

from rich.console import Group, RenderableType
from rich.text import Text

from nlplab.engine.messages import _
from nlplab.engine.stand_ins import STAND_INS, blamed, credit_line
from nlplab.tui.render.text import visible


def credited(picture: RenderableType) -> RenderableType:
    line = credit_line()
    return Group(picture, Text(visible(line), "violet")) if line else picture


def in_place_of_a_picture(error: Exception) -> Text:
    """Drawing may call a learner's function, or meet its results. Any other error is a bug."""
    if not credit_line():
        raise error
    return Text(visible(str(blamed(error))), "bad")


def stand_ins_line() -> Text:
    """For the app, in which a function may wait long for its first use."""
    parts = [
        Text(visible(str(each)), "violet") + Text("" if each.used else _(" not used yet"), "muted")
        for each in STAND_INS
    ]
    return Text(_("your "), "violet") + Text(" · ", "muted").join(parts)
