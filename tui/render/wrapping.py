"""Where a line may break: at a space, and beside a Chinese character, since Chinese has none."""

import re

from rich import _wrap

from nlplab.engine.wrapping import CLOSING, OPENING, WIDE

_BREAK = rf"(?:(?<=[{WIDE}])|(?=[{WIDE}]))(?<![{OPENING}(\[])(?![{CLOSING},.;:!?)\]])"
_UNBROKEN = re.compile(rf"\s*\S(?:(?!{_BREAK})\S)*\s*")


def wrap_chinese_too() -> None:
    """For all of Rich and Textual, which share one idea of a word and have no setting for it.

    Otherwise a whole clause is one word, and moves to the next line leaving a hole behind.
    """
    _wrap.re_word = _UNBROKEN
