"""Laying out plain text by the cells that it takes: a Chinese character takes two."""

import re
import unicodedata

OPENING, CLOSING = "（《「『【“‘", "，。、；：？！）》」』】”’…"
WIDE = "\u3000-\u9fff\uff00-\uffef"
_BREAK = rf"(?:(?<=[{WIDE}])|(?=[{WIDE}]))(?<![{OPENING}(\[])(?![{CLOSING},.;:!?)\]])"
_TAG = r"\[\S{1,24}\](?!\S)"  # such as an option's default
# What stays on one line: a Latin word or one Chinese character, with the punctuation around it.
UNBROKEN = re.compile(rf"\s*(?:{_TAG}|\S(?:(?!{_BREAK})\S)*)\s*")


def cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - cells(text))


def wrap(paragraph: str, width: int) -> list[str]:
    """As `textwrap.wrap`, which can break a line only at a space, and Chinese has none."""
    lines = [""]
    for piece in UNBROKEN.findall(paragraph.replace("\n", " ")):
        if lines[-1] and cells(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]
