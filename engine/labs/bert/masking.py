"""Masked language modelling: choose some tokens, hide them, and pay for guessing them badly."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from nlplab.engine.nn.losses import IGNORED, Ids
from nlplab.engine.versions import Replaceable


@Replaceable
def choose_masks(
    ids: Ids, count: int, is_special: NDArray[np.bool_], mask_id: int, random: np.random.Generator
) -> tuple[Ids, Ids, Ids]:
    """Choose `count` tokens in each row of `ids`, never one whose id `is_special`.

    Returns the ids as the model is shown them, the chosen positions (rows, count), and the targets:
    what stood there. Where a row has too few ordinary tokens, the other targets are IGNORED.
    """
    rows = np.arange(len(ids))[:, None]
    shuffled = np.argsort(random.random(ids.shape) + is_special[ids])  # special tokens come last
    positions = shuffled[:, :count]
    original = ids[rows, positions]

    # Later inputs never hold [MASK], so 10% become a random token instead, and 10% stay.
    dice = random.random(original.shape)
    random_tokens = random.choice(np.flatnonzero(~is_special), original.shape)
    replaced = np.select([dice < 0.8, dice < 0.9], [mask_id, random_tokens], original)

    shown = ids.copy()
    shown[rows, positions] = np.where(is_special[original], original, replaced)
    return shown, positions, np.where(is_special[original], IGNORED, original)


@Replaceable
def masked_loss(states: Tensor, word_vectors: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """The mean cross-entropy, over the whole vocabulary, of what stood at the chosen positions.

    `states` is (chosen, width) and `word_vectors` (vocabulary, width).
    """
    scores = states @ word_vectors.T + bias
    return cross_entropy(scores, targets, reduction="sum") / (targets != IGNORED).sum().clamp(min=1)
