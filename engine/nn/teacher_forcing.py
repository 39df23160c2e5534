"""Teacher forcing: in training a decoder reads the right tokens, not those that it would choose.

So every position can be trained at once, each to predict its token from the ones before it.
"""

import torch
from torch import Tensor

from nlplab.engine.versions import Replaceable


@Replaceable
def shift_right(target: Tensor, begin: int, pad: int) -> Tensor:
    """(batch, length): at each position, the token before the one to predict, or `begin`.

    Where the target is padding, so is the result.
    """
    first = torch.full_like(target[:, :1], begin)
    inputs = torch.cat([first, target[:, :-1]], 1)
    return inputs.masked_fill(target == pad, pad)
