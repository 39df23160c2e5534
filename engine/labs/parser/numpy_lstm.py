"""A trained bidirectional LSTM, run in NumPy: parsing then starts without waiting for torch."""

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.parser.vocabulary import Ids

Floats = NDArray[np.float32]


class OneWayLSTM:
    """One direction of one layer, from the weights of a `torch.nn.LSTM`."""

    def __init__(self, weights: Arrays, layer: str, suffix: str) -> None:
        def gates(name: str) -> Floats:
            # Scaled so that 1 / (1 + exp(x)) serves all four: tanh(x) is 2 sigmoid(2x) - 1.
            input_, forget, candidate, output = np.split(weights[f"{layer}.{name}{suffix}"], 4)
            return np.stack([-input_, -forget, -output, -2 * candidate])

        self.from_input = np.ascontiguousarray(gates("weight_ih_l0").mT)  # (4, inputs, hidden)
        self.from_state = np.ascontiguousarray(gates("weight_hh_l0").mT)  # (4, hidden, hidden)
        self.bias = (gates("bias_ih_l0") + gates("bias_hh_l0"))[:, None]

    @np.errstate(over="ignore")  # an infinite exp gives a gate of 0, as it should
    def run(self, inputs: Floats, rows: Ids, steps: list[Ids], outputs: Floats) -> None:
        """`steps[t]` holds the t-th token of every sentence that is still going, longest first.

        Token i reads `inputs[rows[i]]`.
        """
        from_inputs = inputs @ self.from_input  # this half of the work needs no loop
        from_inputs += self.bias
        state = np.zeros((len(steps[0]), outputs.shape[1]), np.float32)
        cell = np.zeros_like(state)
        for tokens in steps:
            state, cell = state[: len(tokens)], cell[: len(tokens)]
            gates = state @ self.from_state  # (4, sentences, hidden)
            gates += from_inputs.take(rows[tokens], 1)
            np.exp(gates, out=gates)
            gates += 1
            input_, forget, output, candidate = np.divide(1, gates, out=gates)
            cell *= forget
            cell += input_ * (2 * candidate - 1)
            outputs[tokens] = state = output * np.tanh(cell)


class BiLSTM:
    def __init__(self, weights: Arrays) -> None:
        names = [f"lstms.{n}" for n in range(len(weights)) if f"lstms.{n}.bias_ih_l0" in weights]
        self.layers = [
            (OneWayLSTM(weights, n, ""), OneWayLSTM(weights, n, "_reverse")) for n in names
        ]

    def read(self, table: Floats, words: Ids, lengths: Ids) -> Floats:
        """Rows of `table`, (sentences, positions), longest first -> (..., 2 * hidden).

        Padding is never read, so a sentence's result does not depend on its batch.
        """
        sentences, positions = words.shape
        going = [np.count_nonzero(lengths > t) for t in range(positions)]
        starts = np.arange(sentences) * positions
        forwards = [starts[:count] + t for t, count in enumerate(going)]
        backwards = [(starts + lengths - 1)[:count] - t for t, count in enumerate(going)]
        distinct, rows = np.unique(words.ravel(), return_inverse=True)
        vectors = table[distinct]  # the first layer weighs a word once, however often it occurs
        for forward, backward in self.layers:
            hidden = forward.bias.shape[-1]
            outputs = np.zeros((words.size, 2 * hidden), np.float32)
            forward.run(vectors, rows, forwards, outputs[:, :hidden])
            backward.run(vectors, rows, backwards, outputs[:, hidden:])
            vectors, rows = outputs, np.arange(words.size)
        return vectors.reshape(sentences, positions, -1)
