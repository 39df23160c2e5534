"""The LSTM (Hochreiter and Schmidhuber 1997): gates decide what a cell forgets, takes and shows."""

import torch
from torch import Tensor, nn

from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.versions import Replaceable

State = tuple[Tensor, Tensor]  # the hidden state and the cell: (batch, size) each


@Replaceable
def lstm_cell(x: Tensor, hidden: Tensor, cell: Tensor, w: Tensor, u: Tensor, b: Tensor) -> State:
    """Read one token, (batch, inputs). Returns the new hidden state and cell.

    `w` is (4 size, inputs), `u` (4 size, size) and `b` (4 size,). As in torch, their quarters are
    for the input gate, the forget gate, the candidate and the output gate.
    """
    i, f, g, o = (x @ w.T + hidden @ u.T + b).chunk(4, -1)
    input_gate, forget_gate, output_gate = i.sigmoid(), f.sigmoid(), o.sigmoid()
    candidate = g.tanh()
    cell = forget_gate * cell + input_gate * candidate
    hidden = output_gate * cell.tanh()
    return hidden, cell


class LSTM(nn.Module):
    """One layer, in one direction."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, size, batch_first=True)
        with torch.no_grad():  # begin by remembering
            self.lstm.get_parameter("bias_hh_l0")[size : 2 * size] += 1

    def weights(self) -> tuple[Tensor, Tensor, Tensor]:
        w, u, bias, other_bias = self.lstm.parameters()
        return w, u, bias + other_bias

    def step(self, x: Tensor, state: State) -> State:
        return lstm_cell(x, *state, *self.weights())

    def forward(
        self, x: Tensor, state: State | None = None, recorder: Recorder | None = None
    ) -> Tensor:
        """Read whole sentences: (batch, length, inputs) -> (batch, length, size)."""
        zeros = x.new_zeros(len(x), self.lstm.hidden_size)
        first = state = state or (zeros, zeros)
        if lstm_cell.is_replaced:
            states = []
            for token in x.unbind(1):
                state = self.step(token, state)
                states.append(state[0])
            hidden = torch.stack(states, 1)
        else:  # torch's fused form of that loop, with which a translator trains 1.3 times as fast
            hidden = self.lstm(x, (state[0][None], state[1][None]))[0]
        if recorder:
            w, u, b = self.weights()
            before = torch.cat([first[0][:, None], hidden[:, :-1]], 1)
            i, f, g, o = (x @ w.T + before @ u.T + b).chunk(4, -1)
            gates = torch.stack([f, i, o], 2).sigmoid()  # (batch, length, 3, size)
            recorder.keep(gates=gates, candidate=g.tanh())
        return hidden
