"""What every problem can do. An instance is one input."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from random import Random
    from typing import Self, TypeVar

    T = TypeVar("T")
    Row = tuple[int, ...]


class Problem:
    NAME: str
    SHAPES: tuple[str, ...]  # the kinds of input that `generate` makes
    MAX_BYTES = 8 << 20

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        """Raises InputError, naming the line, unless the text is an input of this problem."""
        raise NotImplementedError

    def text(self) -> str:
        """As a judge's input."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """What the user should know about how the input was read."""
        return []

    def answer(self) -> str:
        """Exactly what the judge expects."""
        raise NotImplementedError

    def explain(self) -> dict[str, object]:
        """The answer with its witness, for --json."""
        raise NotImplementedError

    # For the stress tester.

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        """A legal input. `scale` runs from 0, tiny, to 1, at the limits."""
        raise NotImplementedError

    def compact(self) -> Self:
        """A generated input without the empty space that would crowd out its picture."""
        return self

    def smaller(self) -> Iterator[Self]:
        """Simpler inputs, the boldest cuts first. Those that `read` refuses are passed over."""
        raise NotImplementedError

    def is_fair(self) -> bool:
        """False if `read` allows this input but a judge would not set it."""
        return True

    def accepts(self, output: str, answer: str) -> bool:
        return output.split() == answer.split()


def lines(rows: Iterable[Iterable[object]]) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def sized(random: Random, scale: float, tiny: int, limit: int) -> int:
    """A size that grows geometrically with `scale`, and is the limit itself at 1."""
    top = round(tiny * (limit / tiny) ** scale)
    return top if scale >= 1 else random.randint((top + 1) // 2, top)


def gaps(count: int) -> Iterator[tuple[int, int]]:
    """Stretches to cut out of `count` things: halves, then quarters, and so on down to each one."""
    size = count
    while size:
        size = (size + 1) // 2
        yield from ((start, min(count, start + size)) for start in range(0, count, size))
        size *= size > 1


def thinned(items: Sequence[T]) -> Iterator[list[T]]:
    return ([*items[:start], *items[end:]] for start, end in gaps(len(items)))


def halvings(amount: int) -> list[int]:
    """The amount, half of it, and so on down to 1: steps that soon reach any threshold."""
    return [amount >> shift for shift in range(max(0, amount).bit_length())]


def lowered(rows: Sequence[Row], columns: Iterable[int], floor: int = 1) -> Iterator[list[Row]]:
    """The rows with smaller numbers in these columns: a whole column's, then one at a time."""

    def changed(row: Row, column: int, value: int) -> Row:
        return (*row[:column], max(floor, value), *row[column + 1 :])

    for column in columns:
        for divisor in (10**10, 100, 10, 2):
            if any(row[column] > floor for row in rows):
                yield [changed(row, column, row[column] // divisor) for row in rows]
        for index, row in enumerate(rows):
            for by in halvings(row[column] - floor):
                yield [*rows[:index], changed(row, column, row[column] - by), *rows[index + 1 :]]


def merged(edges: Iterable[Row], start: int, end: int) -> list[Row]:
    """Edges (u, v, ...) once nodes start+1 to end have melted into node `start` (or node 1)."""
    renamed = ((melted(u, start, end), melted(v, start, end), *rest) for u, v, *rest in edges)
    return [edge for edge in renamed if edge[0] != edge[1]]


def melted(node: int, start: int, end: int) -> int:
    return node if node <= start else max(1, start, node - (end - start))
