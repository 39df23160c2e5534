"""A trained bidirectional LSTM, run in NumPy: parsing then starts without waiting for torch.

A batch is packed, with no padding: every sentence's first token, then every second one, and so on.
The longest sentence comes first, so those that are still going are always the first rows.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.parser.vocabulary import Ids

Floats = NDArray[np.float32]


class OneWayLSTM:
    """One direction of one layer, from the weights of a `torch.nn.LSTM`."""

    def __init__(self, weights: Arrays, layer: str, suffix: str) -> None:
        def gates(name: str) -> Floats:
            # Halved so that one tanh serves all four: 2 sigmoid(x) is 1 + tanh(x / 2).
            input_, forget, candidate, output = np.split(weights[f"{layer}.{name}{suffix}"], 4)
            return np.stack([input_ / 2, forget / 2, output / 2, candidate])

        self.from_input = np.ascontiguousarray(gates("weight_ih_l0").mT)  # (4, inputs, hidden)
        self.from_state = np.ascontiguousarray(gates("weight_hh_l0").mT)  # (4, hidden, hidden)
        self.bias = (gates("bias_ih_l0") + gates("bias_hh_l0"))[:, None]

    def run(self, inputs: Floats, rows: Ids | None, steps: list[slice], outputs: Floats) -> None:
        """Token i reads `inputs[rows[i]]`, or else `inputs[i]`. A step is one position's tokens."""
        from_inputs = inputs @ self.from_input  # this half of the work needs no loop
        from_inputs += self.bias
        cells = np.zeros((max(s.stop - s.start for s in steps), outputs.shape[1]), np.float32)
        previous = outputs[:0]
        for step in steps:
            gates = from_inputs[:, step] if rows is None else from_inputs.take(rows[step], 1)
            going = step.stop - step.start
            # Read backwards, the shorter sentences join later, with a state of zeros.
            gates[:, : len(previous)] += previous[:going] @ self.from_state
            np.tanh(gates, out=gates)
            gates[:3] += 1
            input_, forget, output, candidate = gates  # the three gates are doubled
            cell = cells[:going]
            cell *= forget
            candidate *= input_
            cell += candidate
            cell *= 0.5
            output *= np.tanh(cell, out=candidate)
            previous = np.multiply(output, 0.5, out=outputs[step])


class BiLSTM:
    def __init__(self, weights: Arrays, residual: bool) -> None:
        self.residual = residual
        names = [f"lstms.{n}" for n in range(len(weights)) if f"lstms.{n}.bias_ih_l0" in weights]
        self.layers = [
            (OneWayLSTM(weights, n, ""), OneWayLSTM(weights, n, "_reverse")) for n in names
        ]

    def read(self, table: Floats, words: Ids, lengths: Ids) -> tuple[Floats, Ids]:
        """`words` (sentences, positions), longest first, are rows of `table`.

        Returns the tokens' vectors, (tokens, 2 * hidden), and the row there of each of `words`.
        """
        real = np.arange(words.shape[1])[:, None] < lengths  # (positions, sentences)
        places = (real.cumsum() - 1).reshape(real.shape).T
        steps = [slice(*each) for each in pairwise([0, *real.sum(1).cumsum().tolist()])]
        distinct, rows = np.unique(words.T[real], return_inverse=True)
        vectors = table[distinct]  # the first layer weighs a word once, however often it occurs
        for layer, (forward, backward) in enumerate(self.layers):
            hidden = forward.bias.shape[-1]
            outputs = np.empty((len(rows), 2 * hidden), np.float32)
            forward.run(vectors, None if layer else rows, steps, outputs[:, :hidden])
            backward.run(vectors, None if layer else rows, steps[::-1], outputs[:, hidden:])
            if self.residual and layer:
                outputs += vectors
            vectors = outputs
        return vectors, places
