"""What comes free to a network that is built of our blocks and passes a `Recorder` down them.

Its `observe` runs it once. Attention maps, switching heads off and the walk follow from that.
"""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from nlplab.engine.data.tokens import Tokens
from nlplab.engine.inspect.attention_map import Attention, AttentionMap, Flags
from nlplab.engine.inspect.protocols import Heads, SwitchesHeads, Walks
from nlplab.engine.inspect.results import Walk

if TYPE_CHECKING:
    from nlplab.engine.nn.recorder import Recorder
    from nlplab.engine.nn.transformer import BlockShape

# Where a recorder finds each kind of attention: the stack and the sublayer.
KINDS = {
    "cross": ("decoder", "cross"),
    "encoder": ("encoder", "self"),
    "decoder": ("decoder", "self"),
}
SLOT = "·"  # a position that can be looked at but holds no token


def recorder_without(off: Heads) -> "Recorder":
    """A recorder that switches these heads off."""
    from nlplab.engine.nn.recorder import Recorder

    return Recorder(
        [(f"{KINDS[kind][0]}.{layer}.{KINDS[kind][1]}", head) for kind, layer, head in off]
    )


@dataclass(frozen=True)
class Observed:
    """One pass over one input, with all that the recorder saw under `encoder` and `decoder`."""

    recorder: "Recorder"
    sides: Mapping[str, tuple[Tokens, Tokens]]  # the queries and the keys of each kind
    block: "BlockShape | None" = None
    causal: bool = False  # whether the decoder's later tokens are masked
    output: str = ""
    notes: list[str] = field(default_factory=list)

    def masked(self, kind: str, keys: int) -> Flags | None:
        """(queries, keys): True where a query may not look."""
        return ~np.tri(keys, dtype=bool) if self.causal and kind == "decoder" else None


class Recorded(SwitchesHeads, Walks):
    @abstractmethod
    def observe(self, text: str, second: str | None = None, off: Heads = frozenset()) -> Observed:
        """Run the network with `recorder_without(off)`."""

    def attention(
        self, text: str, second: str | None = None, off: Heads = frozenset()
    ) -> Attention:
        seen, maps = self.observe(text, second, off), []
        for kind, (stack, sublayer) in KINDS.items():
            if f"{stack}.0.{sublayer}.weights" in seen.recorder.values:
                queries, keys = seen.sides[kind]
                weights = seen.recorder.layers(f"{sublayer}.weights", stack)[:, 0].numpy()
                weights = weights[:, :, : len(queries.pieces)]
                keys += Tokens.single(*[SLOT] * (weights.shape[-1] - len(keys.pieces)))
                own = tuple(sorted((layer, head) for each, layer, head in off if each == kind))
                masked = seen.masked(kind, len(keys.pieces))
                maps.append(AttentionMap(kind, queries, keys, weights, masked, own))
        return Attention(maps, seen.output, seen.notes)

    def walk(self, text: str, stack: str, layer: int, head: int, token: int) -> Walk:
        from nlplab.engine.inspect.walk import walk

        return walk(self.observe(text), stack, layer, head, token)
