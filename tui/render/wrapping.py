"""Where a line may break: at a space, and beside a Chinese character, since Chinese has none."""

from rich import _wrap

from nlplab.engine.wrapping import UNBROKEN


def wrap_chinese_too() -> None:
    """For all of Rich and Textual, which share one idea of a word and have no setting for it.

    Otherwise a whole clause is one word, and moves to the next line leaving a hole behind.
    """
    _wrap.re_word = UNBROKEN
