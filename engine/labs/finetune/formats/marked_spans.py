"""Entities as offsets into a text, the way doccano, Label Studio, spaCy and CLUENER save them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nlplab.engine.data.language import HAN, split_words
from nlplab.engine.data.tables import Table, plain
from nlplab.engine.labs.finetune.entities import OUTSIDE
from nlplab.engine.labs.finetune.examples import Example, nearest_place
from nlplab.engine.labs.finetune.formats.columns import LABEL_NAMES, OPTIONS
from nlplab.engine.labs.finetune.formats.list_cells import structure
from nlplab.engine.messages import _

STARTS, ENDS = ("start", "start_offset", "start_idx"), ("end", "end_offset", "end_idx")
TYPES, QUOTES = ("label", "labels", "type", "tag"), ("text", "entity")


class Span(NamedTuple):
    start: int
    end: int  # the character after its last
    type: str
    quote: str = ""  # its text, if the file repeats that


def span_column(table: Table, chosen: str) -> int | None:
    """The chosen column, if it holds spans; else the first that does, unless another has labels."""
    columns = [
        column
        for column in range(table.width)
        if any(_spans_in(row[column]) for row in table.rows[:200])
    ]
    if columns and chosen:
        return found if (found := table.find(OPTIONS[2], (), chosen)) in columns else None
    others = {plain(name) for column, name in enumerate(table.names) if column not in columns}
    return columns[0] if columns and others.isdisjoint(LABEL_NAMES) else None


def span_examples(table: Table, text_column: int, column: int) -> tuple[list[Example], int]:
    """Words with IOB2 tags, and how many spans were left out for overlapping another."""
    examples, overlapping = [], 0
    for row, cells in enumerate(table.rows):
        text = cells[text_column]
        if not (text.strip() and cells[column]):
            continue
        spans = [_placed(span, text) for span in _spans_in(cells[column])]
        words: list[str] = []
        tags: list[str] = []
        done = 0
        for start, end, kind, _quote in sorted(set(spans), key=lambda s: (s.start, -s.end, s.type)):
            if not 0 <= start < end <= len(text):
                message = _("the span from {start} to {end} does not fit its text.")
                raise table.error(row, message.format(start=start, end=end))
            if start < done:
                overlapping += 1
                continue
            before, inside = _words(text, done, start), _words(text, start, end)
            words += before + inside
            tags += [OUTSIDE for _word in before]
            tags += [f"I-{kind}" if place else f"B-{kind}" for place in range(len(inside))]
            done = end
        rest = _words(text, done, len(text))
        examples.append(Example.of_words(words + rest, tags + [OUTSIDE for _word in rest]))
    return examples, overlapping


def _words(text: str, start: int, end: int) -> list[str]:
    """Chinese goes by characters, since a segmenter's words may straddle an entity's edge."""
    part = text[start:end]
    return list("".join(part.split())) if HAN.search(text) else split_words(part)


def _placed(span: Span, text: str) -> Span:
    """Tools count emoji and line ends differently, so a quotation outranks its offsets."""
    start = nearest_place(span.quote, text, span.start) if span.quote else -1
    return span._replace(start=start, end=start + len(span.quote)) if start >= 0 else span


def _spans_in(cell: str) -> list[Span]:
    return list(_spans(structure(cell))) if cell else []


def _spans(value: Any, keys: tuple[str, ...] = ()) -> Iterator[Span]:
    """`keys` lead to `value`: in CLUENER they are the type and the quotation."""
    match value:
        case [int(), int(), str()]:
            yield Span(*value)
        case [int(first), int(last)] if len(keys) == 2:
            yield Span(first, last + 1, *keys)
        case list():
            for each in value:
                yield from _spans(each, keys)
        case dict():
            start, end, kind, quote = (
                next((value[name] for name in names if name in value), "")
                for names in (STARTS, ENDS, TYPES, QUOTES)
            )
            if isinstance(start, int) and isinstance(end, int) and kind:
                yield Span(start, end, str(kind[0] if isinstance(kind, list) else kind), str(quote))
            else:
                for key, each in value.items():
                    yield from _spans(each, (*keys, str(key)))
