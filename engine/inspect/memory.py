"""How much an LSTM's cell still holds of a token, as it reads on.

    cell = forget * cell + input * candidate

So the cell is a sum with a term for each token: what that token wrote, times every forget gate
since. This follows one term. A token also acts through the hidden state, on the later gates and
candidates, and that is not counted.
"""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.inspect.attention_map import Floats


@dataclass(frozen=True)
class Memory:
    stack: str  # encoder or decoder
    tokens: list[str]
    written: Floats  # (tokens, units): input * candidate
    forget: Floats  # (tokens, units)
    notes: list[str]

    def surviving(self, token: int) -> Floats:
        """(distances, units): the share that each unit has kept. At distance 0 it is 1."""
        gates = np.vstack([np.ones_like(self.forget[0]), self.forget[token + 1 :]])
        return np.asarray(gates.cumprod(0))

    def held(self, token: int) -> Floats:
        """(distances,): the share of all that it wrote. A unit counts by how much it was given."""
        amounts = abs(self.written[token])
        return np.asarray(self.surviving(token) @ amounts / max(amounts.sum(), 1e-20))
