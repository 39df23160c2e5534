"""One sentence and its translation: their labels, attention and beam. It loads no torch itself."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from nlplab.engine.data.lines import MAX_VIEWED
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.labs.translator.numpy_transformer import NumpyTransformer, Seen
from nlplab.engine.labs.translator.translator import Translator
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, Ids
from nlplab.engine.messages import _

if TYPE_CHECKING:
    from nlplab.engine.labs.translator.answers import OpenTranslator


@dataclass(frozen=True)
class Written:
    source: Ids
    target: Ids
    sides: dict[str, tuple[Tokens, Tokens]]  # the queries and the keys of each kind of attention
    output: str
    notes: list[str]


def _source(translator: Translator, text: str) -> tuple[Ids, list[str]]:
    """The first part of a text, and notes."""
    text = text.strip()
    parts = list(islice(translator.parts(text[:MAX_VIEWED]), 2))
    if not parts:
        raise InputError(_("There is no text to translate."))
    notes = translator.script_warning(text[:MAX_VIEWED])
    if len(parts) > 1:
        message = _(
            "The text is longer than the {longest} pieces that this model has seen: this is its "
            "first part."
        )
        notes.append(message.format(longest=translator.vocabulary.longest))
    return parts[0], notes


@lru_cache(maxsize=2)  # each keeps its model in memory
def written_for(opened: "OpenTranslator", text: str, given: str | None, off: Heads) -> Written:
    """The model's own translation or, with `given`, that one."""
    translator = opened.translator
    vocabulary, settings = translator.vocabulary, translator.settings
    source, notes = _source(translator, text)
    if given:
        target = [*vocabulary.target.encode(given[:MAX_VIEWED]), END]
        if len(target) > (most := settings.max_length):
            raise InputError(_("That translation is over the limit of {most} pieces.", most=most))
    else:
        best = translator.search([source], Search(), off)[0]
        target = list(best.tokens)
        if best.cut:
            notes.append(_("The translation reached the length limit unended."))
    spans = vocabulary.source.spans(source)
    typed = text.strip()[: spans[-1][1]]  # the pieces are half-width; the words stay as typed
    read = Tokens.of(typed, [vocabulary.source.piece(index) for index in source], spans)
    written = fed = vocabulary.target.tokens(target)
    if settings.arch != "nat":  # each position is fed the token before the one that it writes
        fed = vocabulary.target.tokens([BEGIN, *target[:-1]])
    sides = {"cross": (written, read), "encoder": (read, read), "decoder": (fed, fed)}
    return Written(source, target, sides, vocabulary.text(target), notes)


def quick_attention(network: NumpyTransformer, written: Written) -> Attention:
    """What a recorder would be shown by the network in torch."""
    inputs = [BEGIN, *written.target[:-1]]
    seen: Seen = {kind: [] for kind in written.sides}
    network.states(np.array([written.source]), np.array([inputs]), seen)
    maps = []
    for kind, (queries, keys) in written.sides.items():
        is_causal = kind == "decoder" and network.settings.causal_mask
        masked = ~np.tri(len(inputs), dtype=bool) if is_causal else None
        maps.append(AttentionMap(kind, queries, keys, np.concatenate(seen[kind]), masked))
    return Attention(maps, written.output, written.notes)


def generation(translator: Translator, text: str, off: Heads) -> Generation:
    vocabulary = translator.vocabulary
    source, notes = _source(translator, text)
    return Generation(
        lambda: translator.start([source], off, watched=True),
        [vocabulary.source.piece(index) for index in source],
        vocabulary.limit(source),
        vocabulary.target.piece,
        vocabulary.text,
        vocabulary.target.encode,
        notes,
    )
