"""`masked_loss`, estimated from a sample of the vocabulary (Jean et al. 2015).

With 6,000 subwords, a training step is 1.5 times as fast.
"""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from nlplab.engine.nn.losses import IGNORED

NEGATIVES = 1000  # wrong words that a step draws, besides the other targets in its batch


def sampled_loss(
    states: Tensor, word_vectors: Tensor, bias: Tensor, targets: Tensor, frequencies: Tensor
) -> Tensor:
    """A word that is in the sample with probability p stands for 1/p words like it."""
    states, targets = states[targets != IGNORED], targets[targets != IGNORED]
    p_drawn = (NEGATIVES * frequencies.sqrt() / frequencies.sqrt().sum()).clamp(max=1)
    p_sampled = 1 - (1 - p_drawn) * torch.exp(-len(targets) * frequencies)  # drawn, or a target
    in_sample = torch.rand_like(p_drawn) < p_drawn
    in_sample[targets] = True
    words, place = in_sample.nonzero()[:, 0], in_sample.cumsum(0) - 1

    corrected_bias = bias[words] - p_sampled[words].log()
    scores = linear(states, word_vectors.index_select(0, words), corrected_bias)
    losses = cross_entropy(scores, place[targets], reduction="none")
    own = p_sampled[targets]  # the right word stands only for itself, so undo its correction
    losses = losses + torch.log((1 - torch.exp(-losses) * (1 - own)) / own)
    return losses.sum() / max(1, len(losses))
