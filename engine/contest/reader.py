"""Reading a judge's input: whole numbers between any white space, or a grid of letters."""

from __future__ import annotations

from nlplab.engine.contest import term
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Field = tuple[str, int, int]  # what a number is, and its lowest and highest value


class Numbers:
    """Hands out the numbers in order. Lines are counted only once something is wrong."""

    def __init__(self, text: str, name: object) -> None:
        self.text, self.name = text, name
        self.words = text.split()
        self.position = 0

    @property
    def left(self) -> int:
        return len(self.words) - self.position

    def take(self, what: str, low: int, high: int) -> int:
        if not self.left:
            message = _("the input ends before {what}.")
            cause = message.format(what=term(what)) if self.words else _("the input is empty.")
            raise self.error(cause)
        self.position += 1
        word = self.words[self.position - 1]
        if not (word[1:] if word[0] in "+-" else word).isdecimal():
            message = _("{what} should be a whole number, not {word}.")
            raise self.error(message.format(what=term(what), word=quoted(word)))
        if len(word) > 30 or not low <= int(word) <= high:
            message = _("{what} should be from {low:,} to {high:,}, not {word}.")
            raise self.error(message.format(what=term(what), low=low, high=high, word=quoted(word)))
        return int(word)

    def columns(self, count: int, things: str, *fields: Field) -> list[list[int]]:
        """The next `count` rows, as one list a field."""
        width, start = len(fields), self.position
        end = start + count * width
        self._row = start, width, count, things
        if end <= len(self.words):
            try:
                columns = [
                    _convert(self.words[start + index : end : width], low, high)
                    for index, (_what, low, high) in enumerate(fields)
                ]
                self.position = end
                return columns
            except (KeyError, ValueError):
                pass  # the slow way finds which number it was, or that 007 is fine after all
        values = [self.take(*fields[i % width]) for i in range(min(count * width, self.left))]
        if self.position < end:
            found = f"{len(values) // width:,}"
            message = _("{count:,} {things} were promised, and it ends after {found}.")
            raise self._miscount(message.format(count=count, things=term(things), found=found))
        return [values[index::width] for index in range(width)]

    def rows(self, count: int, things: str, *fields: Field) -> list[tuple[int, ...]]:
        return list(zip(*self.columns(count, things, *fields), strict=True))

    def end(self) -> None:
        if self.left:
            self.position += 1
            count, things = self._row[2:]
            extra = quoted(self.words[self.position - 1])
            message = _("{count:,} {things} were promised, and {extra} comes after them.")
            raise self._miscount(message.format(count=count, things=term(things), extra=extra))

    def error(self, cause: str, index: int | None = None) -> InputError:
        """At the line of the word with this index: by default, the last one taken."""
        index = self.position - 1 if index is None else index
        line = 1
        for number, text in enumerate(self.text.split("\n"), 1):
            if words := len(text.split()):
                line, index = number, index - words
                if index < 0:
                    break
        return InputError.at(self.name, line, cause)

    def _miscount(self, cause: str) -> InputError:
        """Where rows are one to a line, the odd line out is the likelier culprit."""
        start, width, _count, things = self._row
        odd, usual, index = [], 0, 0
        for text in self.text.split("\n"):
            words = len(text.split())
            if words and index >= start:
                usual += words == width
                if words != width:
                    odd.append((index, words))
            index += words
        if odd and usual >= len(odd) and odd[0][0] < self.position - 1 + (not self.left):
            index, words = odd[0]
            message = _("lines of {things} hold {width} numbers each, and this one holds {words}.")
            cause = message.format(things=term(things), width=width, words=words)
            return self.error(cause, index)
        return self.error(cause)


def _convert(words: list[str], low: int, high: int) -> list[int]:
    if high - low < len(words):  # a table checks the range too, and is four times as fast as int
        return list(map({str(n): n for n in range(low, high + 1)}.__getitem__, words))
    values = list(map(int, words))
    if "_" in "".join(words) or (values and not low <= min(values) <= max(values) <= high):
        raise ValueError
    return values


class Letters:
    """A grid, one row a line. Blank lines, letter case and spaces between cells do not matter."""

    def __init__(self, text: str, name: object, alphabet: str, max_side: int = 0) -> None:
        """With `max_side`, the grid's height and width come first."""
        self.name = name
        numbered = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        if not numbered:
            raise InputError.at(name, 1, _("the input is empty."))
        last = numbered[-1][0]
        height = width = 0
        if max_side:
            header = 2 if len(numbered) > 1 and len(numbered[0][1].split()) == 1 else 1
            sizes = Numbers("\n".join(text.split("\n")[: numbered[:header][-1][0]]), name)
            height, width = sizes.take("N", 1, max_side), sizes.take("M", 1, max_side)
            if sizes.left:
                raise sizes.error(_("this line should hold only N and M."))
            numbered = numbered[header:]
        self.lines = [number for number, _line in numbered]
        self.rows = list(self._checked((line for _number, line in numbered), alphabet, width))
        if max_side and len(self.rows) != height:
            line = self.lines[height] if len(self.rows) > height else last
            message = _("{height} rows were promised, and there are {count}.")
            cause = message.format(height=height, count=len(self.rows))
            raise InputError.at(name, line, cause)

    def _checked(self, lines: Iterable[str], alphabet: str, width: int) -> Iterator[str]:
        allowed = dict.fromkeys(map(ord, alphabet))
        for y, row in enumerate(map(_cells, lines)):
            width = width or len(row)
            if strange := row.translate(allowed):
                letter, column = quoted(strange[0]), row.index(strange[0]) + 1
                message = _("{letter} in column {column} is not one of {alphabet}")
                raise self.error(
                    y, message.format(letter=letter, column=column, alphabet=" ".join(alphabet))
                )
            if len(row) != width:
                message = _("this row has {count:,} cells, and should have {width:,}.")
                raise self.error(y, message.format(count=len(row), width=width))
            yield row

    def require_one(self, letter: str) -> None:
        holders = [y for y, row in enumerate(self.rows) if letter in row]
        if not holders:
            raise self.error(-1, _("the grid ends without any {letter}.", letter=letter))
        if (twice := self.rows[holders[0]].count(letter) > 1) or len(holders) > 1:
            raise self.error(
                holders[0 if twice else 1], _("this is a second {letter}.", letter=letter)
            )

    def error(self, row: int, cause: str) -> InputError:
        return InputError.at(self.name, self.lines[row], cause)


def _cells(line: str) -> str:
    words = line.upper().split()
    return "".join(words) if max(map(len, words)) == 1 else " ".join(words)
