"""One step of beam search for a decoder that keeps a state, such as an LSTM's or a cache.

`beam.py` asks the model about each prefix afresh. With states, no prefix is read twice, but each
state must follow its hypothesis.
"""

import torch
from torch import Tensor

from nlplab.engine.versions import Replaceable


@Replaceable
def beam_step(
    prefixes: Tensor,  # (beam, length)
    totals: Tensor,  # (beam,): their log-probabilities
    states: Tensor,  # (beam, size)
    log_probabilities: Tensor,  # (beam, vocabulary): of each one's next token
) -> tuple[Tensor, Tensor, Tensor]:
    """The prefixes, totals and states of the next beam, best first."""
    beam, vocabulary = log_probabilities.shape
    candidates = totals[:, None] + log_probabilities
    totals, places = candidates.flatten().topk(beam)
    parents, tokens = places // vocabulary, places % vocabulary
    return torch.cat([prefixes[parents], tokens[:, None]], 1), totals, states[parents]
