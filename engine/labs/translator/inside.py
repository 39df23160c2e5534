"""Looking inside a translator at work on one sentence. The commands and the pane both call this."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.data.subwords import Subwords
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention, AttentionMap, Floats
from nlplab.engine.labs.translator.translator import Translator, load_translator, padded, shifted
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, Ids
from nlplab.engine.nn.attention import causal_mask
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.transformer import sinusoids
from nlplab.engine.runs.models import Model

Head = tuple[str, int, int]  # the kind of attention, the layer and the head, from 0
# Where a recorder finds each kind of attention: the stack and the sublayer.
KINDS = {
    "cross": ("decoder", "cross"),
    "encoder": ("encoder", "self"),
    "decoder": ("decoder", "self"),
}
GATES = ("forget", "input", "output")
POSITIONS_SHOWN = 48


@dataclass(frozen=True)
class Observed:
    """One pass over a source and its translation, with all that the recorder saw."""

    translator: Translator
    recorder: Recorder
    source: Tokens
    written: Tokens  # what the decoder read at each position
    target: Tokens  # what it wrote there
    output: str
    notes: list[str]

    def sides(self, kind: str) -> tuple[Tokens, Tokens]:
        """The queries and the keys."""
        if kind == "cross":
            return self.target, self.source
        return (self.source, self.source) if kind == "encoder" else (self.written, self.written)

    def is_causal(self, kind: str) -> bool:
        settings = self.translator.network.settings
        return kind == "decoder" and settings.arch == "transformer" and settings.causal_mask


def _recorder(off: Collection[Head]) -> Recorder:
    return Recorder(
        [(f"{KINDS[kind][0]}.{layer}.{KINDS[kind][1]}", head) for kind, layer, head in off]
    )


def _source(translator: Translator, text: str) -> tuple[Ids, list[str]]:
    parts = list(translator.parts(text.strip()))
    if not parts:
        raise InputError("There is no text to translate.")
    notes = translator.script_warning(text)
    if len(parts) > 1:
        notes.append(
            f"The text {translator.too_long}: this is the first of its {len(parts)} parts."
        )
    return parts[0], notes


@lru_cache(maxsize=64)
@torch.inference_mode()
def observe(
    model: Model, text: str, given: str | None = None, off: frozenset[Head] = frozenset()
) -> Observed:
    """The model's own translation or, with `given`, that one."""
    translator = load_translator(model)
    vocabulary, network = translator.vocabulary, translator.network
    source, notes = _source(translator, text)
    if given:
        target = [*vocabulary.target.encode(given), END]
        if len(target) > (most := network.settings.max_length):
            raise InputError(f"That translation has {len(target):,} pieces; the limit is {most}.")
    else:
        best = translator.search([source], Search(), _recorder(off) if off else None)[0]
        target = list(best.tokens)
        notes += ["The translation reached the length limit unended."] * best.cut
    recorder = _recorder(off)
    network(padded([source]), shifted(padded([target])), recorder)
    written = vocabulary.target.tokens(target)
    return Observed(
        translator,
        recorder,
        vocabulary.source.tokens(source),
        written
        if network.settings.arch == "nat"
        else vocabulary.target.tokens([BEGIN, *target[:-1]]),
        written,
        vocabulary.text(target),
        notes,
    )


def attention(
    model: Model, text: str, second: str | None = None, off: frozenset[Head] = frozenset()
) -> Attention:
    seen, maps = observe(model, text, second, off), []
    for kind, (stack, sublayer) in KINDS.items():
        if f"{stack}.0.{sublayer}.weights" in seen.recorder.values:
            queries, keys = seen.sides(kind)
            weights = seen.recorder.layers(f"{sublayer}.weights", stack)[:, 0].numpy()
            # A fixed-length nat has slots after its end token. They can be looked at.
            weights = weights[:, :, : len(queries.pieces)]
            keys += Tokens.single(*["·"] * (weights.shape[-1] - len(keys.pieces)))
            hidden = causal_mask(len(keys.pieces)).numpy() if seen.is_causal(kind) else None
            own = tuple(sorted((layer, head) for each, layer, head in off if each == kind))
            maps.append(AttentionMap(kind, queries, keys, weights, hidden, own))
    return Attention(maps, seen.output, seen.notes)


def _table(kind: str, rows: Tokens, values: Tensor | Floats, low: float = 0.0) -> AttentionMap:
    numbers = Tokens.single(*(str(n + 1) for n in range(values.shape[1])))
    return AttentionMap(kind, rows, numbers, np.asarray(values)[None, None], low=low)


def gates(model: Model, text: str) -> Attention:
    """How open the first LSTM layer's gates are at each token: their means, then every unit."""
    seen, maps = observe(model, text, None, frozenset()), []
    for stack, tokens in (("encoder", seen.source), ("decoder", seen.written)):
        values = seen.recorder.values[f"{stack}.0.gates"][0].numpy()  # (tokens, 3, units)
        means = values.mean(-1)[None, None]
        maps.append(AttentionMap(f"{stack} gates", tokens, Tokens.single(*GATES), means))
        maps += [
            _table(f"{stack} {gate} gate", tokens, values[:, n]) for n, gate in enumerate(GATES)
        ]
    return Attention(maps, seen.output, seen.notes)


def positions(model: Model, text: str) -> Attention:
    """The vector added at each position, and how alike those vectors are."""
    seen = observe(model, text, None, frozenset())
    settings, pieces = seen.translator.network.settings, seen.source.pieces
    waves = sinusoids(max(len(pieces), POSITIONS_SHOWN), settings.width)
    names = [f"{pieces[n] if n < len(pieces) else ''} {n + 1:>2}" for n in range(len(waves))]
    rows, units = Tokens.single(*names), torch.nn.functional.normalize(waves)
    maps = [
        _table("positional encoding", rows, waves, low=-1.0),
        _table("cosine of positions", rows, units @ units.T),
    ]
    unused = ["This model was trained without positions: it never adds these."]
    return Attention(maps, seen.output, seen.notes + ([] if settings.positions else unused))


def generation(model: Model, text: str, off: Collection[Head] = ()) -> Generation:
    translator = load_translator(model)
    vocabulary, network = translator.vocabulary, translator.network
    if network.settings.arch == "nat":
        raise InputError(f"{model.name} writes all its tokens at once, so it has no beam search.")
    source, notes = _source(translator, text)
    return Generation(
        lambda: network.start(padded([source]), _recorder(off)),
        _pieces(vocabulary.source, source),
        vocabulary.limit(source),
        vocabulary.target.piece,
        vocabulary.text,
        vocabulary.target.encode,
        notes,
    )


def _pieces(subwords: Subwords, ids: Sequence[int]) -> list[str]:
    return [subwords.piece(index) for index in ids]
