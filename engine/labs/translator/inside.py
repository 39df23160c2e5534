"""Looking inside a translator at work on one sentence."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.data.lines import MAX_VIEWED
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention, AttentionMap, Floats
from nlplab.engine.inspect.memory import Memory
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.recorded import Observed, recorder_without
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.results import Position
from nlplab.engine.labs.translator.transformer import Transformer
from nlplab.engine.labs.translator.translator import Translator, padded, shifted
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, Ids
from nlplab.engine.messages import N_, Phrase, _
from nlplab.engine.nn.positions import sinusoids

if TYPE_CHECKING:
    from nlplab.engine.labs.translator.answers import OpenTranslator

GATES = (Phrase("forget"), Phrase("input"), Phrase("output"))
STACKS = {"encoder": Phrase("encoder"), "decoder": Phrase("decoder")}
POSITIONS_SHOWN = 48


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


@lru_cache(maxsize=64)
@torch.inference_mode()
def observe(opened: "OpenTranslator", text: str, given: str | None, off: Heads) -> Observed:
    """The model's own translation or, with `given`, that one."""
    translator = opened.translator
    vocabulary, network = translator.vocabulary, translator.network
    source, notes = _source(translator, text)
    if given:
        target = [*vocabulary.target.encode(given[:MAX_VIEWED]), END]
        if len(target) > (most := network.settings.max_length):
            raise InputError(_("That translation is over the limit of {most} pieces.", most=most))
    else:
        best = translator.search([source], Search(), recorder_without(off) if off else None)[0]
        target = list(best.tokens)
        if best.cut:
            notes.append(_("The translation reached the length limit unended."))
    recorder = recorder_without(off)
    network(padded([source]), shifted(padded([target])), recorder)
    settings, spans = network.settings, vocabulary.source.spans(source)
    typed = text.strip()[: spans[-1][1]]  # the pieces are half-width; the words stay as typed
    read = Tokens.of(typed, [vocabulary.source.piece(index) for index in source], spans)
    written = fed = vocabulary.target.tokens(target)
    if settings.arch != "nat":  # each position is fed the token before the one that it writes
        fed = vocabulary.target.tokens([BEGIN, *target[:-1]])
    return Observed(
        recorder,
        {"cross": (written, read), "encoder": (read, read), "decoder": (fed, fed)},
        block=network.encoder.shape if isinstance(network, Transformer) else None,
        causal=settings.arch == "transformer" and settings.causal_mask,
        output=vocabulary.text(target),
        notes=notes,
    )


def _table(kind: str, rows: Tokens, values: Tensor | Floats, low: float = 0.0) -> AttentionMap:
    numbers = Tokens.single(*(str(n + 1) for n in range(values.shape[1])))
    return AttentionMap(kind, rows, numbers, np.asarray(values)[None, None], low=low)


def gates(seen: Observed) -> Attention:
    """How open the first LSTM layer's gates are at each token: their means, then every unit."""
    maps = []
    for stack in ("encoder", "decoder"):
        tokens = seen.sides[stack][0]
        values = seen.recorder.values[f"{stack}.0.gates"][0].numpy()  # (tokens, 3, units)
        means = values.mean(-1)[None, None]
        maps.append(
            AttentionMap(
                Phrase("{stack} gates", stack=STACKS[stack]), tokens, Tokens.single(*GATES), means
            )
        )
        maps += [
            _table(
                Phrase("{stack} {gate} gate", stack=STACKS[stack], gate=gate), tokens, values[:, n]
            )
            for n, gate in enumerate(GATES)
        ]
    return Attention(maps, seen.output, seen.notes)


def memories(seen: Observed) -> list[Memory]:
    """Of the first layer, in the encoder and in the decoder."""
    found = []
    for stack in ("encoder", "decoder"):
        layer = seen.recorder.within(f"{stack}.0")
        forget_gate, input_gate, _output_gate = layer["gates"][0].unbind(1)
        written, tokens = input_gate * layer["candidate"][0], seen.sides[stack][0].pieces
        found.append(Memory(stack, tokens, written.numpy(), forget_gate.numpy(), seen.notes))
    return found


def positions(seen: Observed, settings: TranslatorSettings) -> Attention:
    """The vector added at each position, and how alike those vectors are."""
    pieces = seen.sides["encoder"][0].pieces
    waves = sinusoids(max(len(pieces), POSITIONS_SHOWN), settings.width)
    names = [f"{pieces[n] if n < len(pieces) else ''} {n + 1:>2}" for n in range(len(waves))]
    rows, units = Tokens.single(*names), torch.nn.functional.normalize(waves)
    maps = [
        _table(N_("positional encoding"), rows, waves, low=-1.0),
        _table(N_("cosine of positions"), rows, units @ units.T),
    ]
    unused = [_("This model was trained without positions: it never adds these.")]
    return Attention(maps, seen.output, seen.notes + ([] if settings.positions else unused))


def generation(translator: Translator, text: str, off: Heads) -> Generation:
    vocabulary, network = translator.vocabulary, translator.network
    source, notes = _source(translator, text)
    return Generation(
        lambda: network.start(padded([source]), recorder_without(off)),
        [vocabulary.source.piece(index) for index in source],
        vocabulary.limit(source),
        vocabulary.target.piece,
        vocabulary.text,
        vocabulary.target.encode,
        notes,
    )


@torch.inference_mode()
def training_pair(translator: Translator, pair: Pair, others: Sequence[Pair]) -> list[Position]:
    """The pair as one row of a batch, padded to the length of the longest of the others."""
    vocabulary, network = translator.vocabulary, translator.network
    encoded = [vocabulary.encode(each) for each in (pair, *others)]
    if max(map(len, encoded[0])) > (most := network.settings.max_length):
        raise InputError(_("Training skips this pair: it has more than {most} pieces.", most=most))
    source, target = (padded([each[side][:most] for each in encoded])[:1] for side in (0, 1))
    written = shifted(target)
    losses = -network.logits(network(source, written))[0].log_softmax(-1)
    positions, piece = [], vocabulary.target.piece
    rows = zip_longest(source[0].tolist(), written[0].tolist(), target[0].tolist())
    for at, (given, read, gold) in enumerate(rows):
        shown = "" if given is None else vocabulary.source.piece(given)
        if gold is None or gold == PAD:
            filler = "" if gold is None else piece(PAD)
            positions.append(Position(shown, filler, filler))
            continue
        reads = _("(a slot)") if network.settings.arch == "nat" else piece(read)
        guess, loss = piece(int(losses[at].argmin())), float(losses[at, gold])
        positions.append(Position(shown, reads, piece(gold), guess, math.exp(-loss), loss))
    return positions
