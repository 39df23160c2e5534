"""Running text made of tokens, wrapped at its words, with every cell knowing its token."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from nlplab.engine.data.language import HAN
from nlplab.engine.wrapping import CLOSING
from nlplab.tui.render.canvas import Canvas, Ink
from nlplab.tui.render.text import with_breaks_shown

_HAN = HAN.pattern[1:-1]
# What stays on one line if it can: a word or a Chinese character, with the mark that follows it.
_WORD = re.compile(rf"[^\s{_HAN}]+[ \n]?|[{_HAN}][{CLOSING}]*\n?|\s")


class Run(NamedTuple):
    """What one token has on one line."""

    token: int
    x: int
    text: str

    @property
    def width(self) -> int:
        return cell_len(self.text)


Line = list[Run]


@lru_cache(maxsize=64)
def wrap(tokens: tuple[str, ...], width: int, breaks: bool = True) -> list[Line]:
    """A line break shows as ↵, and if it `breaks` it ends its line too."""
    ends = list(accumulate(map(len, tokens)))
    lines: list[Line] = [[]]
    x = 0
    for word in _WORD.finditer("".join(tokens)):
        letters = list(_letters(word[0], word.start()))
        if x and x + sum(cell_len(letter) for _, letter in letters) > width:
            lines.append([])
            x = 0
        for offset, letter in letters:
            if x and x + cell_len(letter) > width:  # the word is longer than a line
                lines.append([])
                x = 0
            lines[-1].append(Run(bisect_right(ends, offset), x, letter))
            x += cell_len(letter)
        if breaks and word[0].endswith("\n"):
            x = width
    for line, following in pairwise(lines):  # a token's own space does not stay behind alone
        if len(line) > 1 and (line[-1].token, line[-1].text) == (following[0].token, " "):
            line.pop()
    return [list(_joined(line)) for line in lines]


def _letters(word: str, start: int) -> Iterator[tuple[int, str]]:
    """Each with its offset. An accent stays with its letter, even if it is another token."""
    offset, letter = start, ""
    for at, shown in enumerate(map(with_breaks_shown, word), start):
        if letter and cell_len(shown) and not letter.endswith("\u200d"):
            yield offset, letter
            offset, letter = at, ""
        letter += shown
    yield offset, letter


def _joined(line: Line) -> Iterator[Run]:
    for token, group in groupby(line, lambda run: run.token):
        runs = list(group)
        yield Run(token, runs[0].x, "".join(run.text for run in runs))


def line_of(lines: list[Line], token: int) -> int:
    """The first that holds this token or a later one."""
    reached = (number for number, line in enumerate(lines) if line and line[-1].token >= token)
    return next(reached, len(lines) - 1)


def token_at(line: Line, x: int) -> int | None:
    return next((run.token for run in line if run.x <= x < run.x + run.width), None)


def put_line(canvas: Canvas, left: int, y: int, line: Line, ink_of: Callable[[int], Ink]) -> None:
    for run in line:
        canvas.put(left + run.x, y, run.text, ink_of(run.token))
