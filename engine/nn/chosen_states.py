"""A post-norm stack's output at a few positions: [CLS], or the masked tokens.

The last block needs every position's key and value, but only the chosen positions' queries.
With two layers, that makes [CLS] and its gradient about 1.5 times as fast.
"""

from functools import partial
from typing import Any

from torch import Tensor

from nlplab.engine.nn.transformer import Stack, block


def pick(states: Tensor, positions: Tensor) -> Tensor:
    """From (batch, length, width), each row's own `positions`: (batch, positions, width)."""
    return states.gather(1, positions[..., None].expand(-1, -1, states.size(-1)))


def chosen_states(stack: Stack, x: Tensor, mask: Tensor | None, positions: Tensor) -> Tensor:
    """Equal to `pick(stack(x, mask), positions)`."""
    blocks: list[Any] = list(stack.blocks)
    *lower, last = blocks
    for each in lower:
        x = each(x, mask)
    layers = [partial(last.self_attention, mask=mask, memory=x), last.feed_forward]
    return block(pick(x, positions), layers, last.norms, False)
