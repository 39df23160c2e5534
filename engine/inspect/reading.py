"""A typed text as one input of a model, cut to fit, with a label for each token."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from nlplab.engine.data.language import half_width, split_pair, with_latin_marks
from nlplab.engine.data.lines import MAX_VIEWED
from nlplab.engine.data.pieces import Pieces, Row, Span
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.sampling import EncodedPrompt
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

MAX_TOKENS = 512  # in a view: a map of BERT-base's heads is 150 MB then
TYPED_MASK = re.compile(r"(?i)[\[［【][mｍ][aａ][sｓ][kｋ][\]］】]|<mask>")


@dataclass(frozen=True)
class Input:
    row: Row
    tokens: Tokens
    text: str  # both texts, as the model was given them
    spans: list[Span | None]  # each token's characters in `text`; None for [CLS] and [SEP]
    notes: list[str]


class Masked(NamedTuple):
    given: Input
    positions: list[int]  # of the pieces to fill in


def fold(pieces: Pieces, text: str) -> str:
    """To half-width, except for GPT's kind: one with no [MASK] must write a text as it is."""
    if pieces.mask is None or text.isascii():
        return text
    return half_width(text) if pieces.is_chinese else with_latin_marks(half_width(text))


def read(
    pieces: Pieces, max_tokens: int, text: str, second: str | None = None, prompt: bool = False
) -> Input:
    """One text, or two: given apart or, if it is no `prompt`, with [SEP] or || between them."""
    layout = pieces.layout
    given = [text, second or ""] if second or prompt else split_pair(text)
    whole = [each for each in given if each.strip()]
    texts = [each[:MAX_VIEWED] for each in whole]
    unread = texts != whole
    if pieces.mask is not None:
        mask = pieces.piece(pieces.mask)
        texts = [TYPED_MASK.sub(lambda _typed: mask, each) for each in texts]
    folded = [fold(pieces, each) for each in texts]
    splits = pieces.split(folded)
    if not any(split.ids for split in splits):
        raise InputError(_("The text is empty."))
    limit = min(MAX_TOKENS, max_tokens)
    room, lengths = layout.room(limit, len(texts) > 1), [len(split.ids) for split in splits]
    kept = [min(lengths[0], max(room // 2, room - sum(lengths[1:])))]
    kept += [min(length, room - kept[0]) for length in lengths[1:]]
    notes = pieces.misfit(folded)
    if kept != lengths:
        total = _count(limit - room + sum(lengths), more=unread)
        message = _("The text has {total} tokens, and was cut to the limit of {limit:,}.")
        notes.append(message.format(total=total, limit=limit))
    elif unread:
        notes.append(_("The text was cut to the limit of {limit:,} characters.", limit=MAX_VIEWED))

    tokens = Tokens.single(*map(pieces.piece, layout.before))
    spans: list[Span | None] = [None] * len(layout.before)
    closings = [layout.between, layout.after][-len(texts) :]
    shift = 0
    for each, split, count, closing in zip(texts, splits, kept, closings, strict=True):
        own = Tokens.of(each, pieces.labels(split.ids)[:count], split.spans[:count])
        tokens += own + Tokens.single(*map(pieces.piece, closing))
        spans += [(a + shift, b + shift) for a, b in split.spans[:count]] + [None] * len(closing)
        shift += len(each) + 1
    row = layout.row(*(split.ids[:count] for split, count in zip(splits, kept, strict=True)))
    return Input(row, tokens, " ".join(texts), spans, notes)


def read_last(pieces: Pieces, text: str, start: int, limit: int, why: str = "") -> EncodedPrompt:
    """A prompt's last `limit` tokens, on which the next depends most. If it is empty, `start`."""
    ending = text[-max(MAX_VIEWED, 20 * limit) :]
    ids, notes = [*pieces.layout.before, *pieces.ids([ending])[0]] or [start], []
    if len(ids) > limit or ending != text:
        total = _count(len(ids), more=ending != text)
        kept, why = min(limit, len(ids)), why or _("all that the model's context holds")
        message = _("The prompt has {total} tokens, and was cut to its last {kept:,}: {why}.")
        notes.append(message.format(total=total, kept=kept, why=why))
    return EncodedPrompt(text, ids[-limit:], notes)


def _count(tokens: int, more: bool) -> str:
    return _("over {count:,}", count=tokens) if more else f"{tokens:,}"
