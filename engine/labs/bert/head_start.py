"""First weights that spare a small BERT its slowest lessons. All of them can still be unlearnt.

From plain random weights, a minute goes on finding out that neighbours matter.
"""

import math
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.nn.encoder import Bert

OFFSETS = (-1, 1, -2)  # where three heads in four look at first; mirrored in the next layer
FASTEST, SLOWEST = 1.6, 0.03  # radians a position


@torch.no_grad()
def head_start(bert: Bert, log_frequencies: Tensor) -> None:
    shape, scale = bert.shape, 0.6 / math.sqrt(bert.shape.width)
    bert.randomise()
    bert.word_bias.copy_(log_frequencies)  # it begins as the word-frequency baseline
    bert.words.weight.normal_(0, 0.05)
    bert.get_parameter("word_head.0.weight").normal_(0, scale)
    bert.pooler.weight.normal_(0, scale)

    # A few dimensions hold the position alone, as the hands of clocks that turn at several speeds.
    head_width = shape.width // shape.heads
    clocks = max(1, head_width // 4)
    speeds = torch.logspace(math.log10(FASTEST), math.log10(SLOWEST), clocks)
    angles = torch.arange(shape.max_tokens)[:, None] * speeds
    hands = torch.stack([angles.sin(), angles.cos()], -1).flatten(1)
    used = hands.size(1)
    bert.words.weight[:, :used] = bert.segments.weight[:, :used] = 0
    bert.positions.weight.zero_()[:, :used] = hands * 0.14
    # Training windows are short. Left as they are, the later positions work too.
    bert.positions.requires_grad_(False)

    # The next dimensions hold the word alone, so that its repeats look alike in both sentences.
    spelling = slice(used, min(shape.width, used + head_width))
    bert.segments.weight[:, spelling.stop :].normal_(0, 0.04)
    bert.segments.weight[:, spelling] = 0

    blocks: list[Any] = list(bert.stack.blocks)
    for layer, block in enumerate(blocks):
        attention = block.self_attention.layer
        queries, (keys, values) = attention.query.weight, attention.key_value.weight.chunk(2)
        for weight in values, attention.output.weight, block.feed_forward.layer.widen.weight:
            weight.normal_(0, scale)
        for head in range(shape.heads):
            first = head * head_width
            if head % 4 < 3:
                # A key shows its clocks. A query turns its own on, and so matches a neighbour's.
                offset = OFFSETS[head % 4] * (-1) ** (layer + head // 4)
                keys[first : first + used, :used] = torch.eye(used)
                queries[first : first + used, :used] = _turn(speeds * offset)
            elif layer == 0:  # it looks for the same word; higher up, it looks everywhere
                same = 1.3 * torch.eye(head_width, spelling.stop - used)
                keys[first : first + head_width, spelling] = same
                queries[first : first + head_width, spelling] = same


def _turn(angles: Tensor) -> Tensor:
    """The matrix that turns each (sine, cosine) pair by its angle."""
    cos, sin = angles.cos(), angles.sin()
    turns: Tensor = torch.block_diag(*torch.stack([cos, sin, -sin, cos], 1).view(-1, 2, 2))
    return turns
