"""Telling a BERT whose attention was set by hand, as release 0.1 began every one."""

import torch

from nlplab.engine.messages import _
from nlplab.engine.nn.encoder import Bert, Encoder

WIRED = _(
    "Not all learnt: release 0.1 wired three heads in four of this model to look at a neighbour "
    "before training began. New runs start from random weights."
)
WIRED_SPEED = 1.6  # radians a position, of the sinusoid in its first dimension


def wiring_notes(encoder: Encoder) -> list[str]:
    """Read from the weights, so that it holds for forks and fine-tuned models whose base is gone.

    The wiring relied on that sinusoid, which no training since has had cause to remove.
    """
    if not isinstance(encoder, Bert):
        return []
    first = encoder.positions.weight.detach()[:, 0].cpu()
    sinusoid = torch.sin(WIRED_SPEED * torch.arange(len(first)))
    return [WIRED] if torch.cosine_similarity(first, sinusoid, dim=0) > 0.8 else []
