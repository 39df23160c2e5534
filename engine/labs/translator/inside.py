"""Looking inside a translator at work on one sentence."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.data.tokens import Tokens
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention, AttentionMap, Floats
from nlplab.engine.inspect.memory import Memory
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.recorded import Observed, recorder_without
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.model import shifted
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.results import Position
from nlplab.engine.labs.translator.sentence import written_for
from nlplab.engine.labs.translator.transformer import Transformer
from nlplab.engine.labs.translator.translator import Translator
from nlplab.engine.labs.translator.vocabulary import PAD
from nlplab.engine.messages import N_, Phrase, _
from nlplab.engine.nn.positions import sinusoids

if TYPE_CHECKING:
    from nlplab.engine.labs.translator.answers import OpenTranslator

GATES = (Phrase("forget"), Phrase("input"), Phrase("output"))
STACKS = {"encoder": Phrase("encoder"), "decoder": Phrase("decoder")}
POSITIONS_SHOWN = 48


@lru_cache(maxsize=2)  # each keeps its model in memory
@torch.inference_mode()
def observe(opened: "OpenTranslator", text: str, given: str | None, off: Heads) -> Observed:
    network, settings = opened.translator.network, opened.translator.settings
    written, recorder = written_for(opened, text, given, off), recorder_without(off)
    network(network.batch([written.source]), shifted(network.batch([written.target])), recorder)
    return Observed(
        recorder,
        written.sides,
        block=network.encoder.shape if isinstance(network, Transformer) else None,
        causal=settings.arch == "transformer" and settings.causal_mask,
        output=written.output,
        notes=written.notes,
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
        kind = Phrase("{stack} gates", stack=STACKS[stack])
        maps.append(AttentionMap(kind, tokens, Tokens.single(*GATES), means))
        for n, gate in enumerate(GATES):
            kind = Phrase("{stack} {gate} gate", stack=STACKS[stack], gate=gate)
            maps.append(_table(kind, tokens, values[:, n]))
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


@torch.inference_mode()
def training_pair(translator: Translator, pair: Pair, others: Sequence[Pair]) -> list[Position]:
    """The pair as one row of a batch, padded to the length of the longest of the others."""
    vocabulary, network = translator.vocabulary, translator.network
    encoded = [vocabulary.encode(each) for each in (pair, *others)]
    if max(map(len, encoded[0])) > (most := network.settings.max_length):
        raise InputError(_("Training skips this pair: it has more than {most} pieces.", most=most))
    source, target = (network.batch([each[side][:most] for each in encoded])[:1] for side in (0, 1))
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
