"""The LSTM cell: gates that forget, take in and show

An LSTM reads one token `x`, and updates its hidden state and its cell. First

    x @ w.T + hidden @ u.T + b

gives 4 * size numbers for each row. Their four quarters, in this order, make
the input gate, the forget gate, the candidate and the output gate. A gate is
the sigmoid of its quarter, and the candidate is the tanh of its own. Then

    new cell = forget gate * cell + input gate * candidate
    new hidden = output gate * tanh(new cell)

All are torch tensors: `x` is (batch, inputs), `hidden` and `cell` are (batch,
size), `w` is (4 * size, inputs), `u` is (4 * size, size) and `b` (4 * size,).
Return (new hidden, new cell).
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import part_by_part
from nlplab.engine.nn.lstm import State, lstm_cell

SKELETON = '''
import torch


def lstm_cell(x, hidden, cell, w, u, b):
    """Returns the new (hidden, cell): (batch, size) each."""
    raise NotImplementedError
'''
HINTS = [
    "One sum serves all four parts. Work it out once, and look at its shape.",
    "chunk(4, dim) cuts an axis into quarters. A gate lies between 0 and 1, and multiplies number "
    "by number.",
    "Name the quarters i, f, g, o, and squash g with tanh and the others with sigmoid. Make the "
    "new cell first: the new hidden state is made from it.",
]


def generate(dice: Dice) -> Arguments:
    batch, size = dice.size(1, 4), dice.size(1, 7)
    inputs = dice.pick(dice.size(1, 6), size)
    return {
        "x": dice.tensor(batch, inputs),
        "hidden": dice.tensor(batch, size),
        "cell": dice.tensor(batch, size),
        "w": dice.tensor(4 * size, inputs),
        "u": dice.tensor(4 * size, size),
        "b": dice.tensor(4 * size),
    }


EXERCISE = Exercise(
    lstm_cell,
    generate,
    ready_made=("lstm_cell", "lstm"),
    compare=part_by_part(hidden=("row", ""), cell=("row", "")),
    tries=20,
)
right = lstm_cell.plain
Squash = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Cell:
    """Each default is right. `shown` is given the old cell and the new one."""

    order: str = "ifgo"
    quarters: Callable[[Tensor], tuple[Tensor, ...]] = lambda sums: sums.chunk(4, -1)
    gate: Squash = torch.sigmoid
    candidate: Squash = torch.tanh
    shown: Callable[[Tensor, Tensor], Tensor] = lambda old, new: new.tanh()

    def __call__(
        self, x: Tensor, hidden: Tensor, cell: Tensor, w: Tensor, u: Tensor, b: Tensor
    ) -> State:
        quarters = self.quarters(x @ w.T + hidden @ u.T + b)
        i, f, g, o = (quarters[self.order.index(part)] for part in "ifgo")
        new = self.gate(f) * cell + self.gate(i) * self.candidate(g)
        return self.gate(o) * self.shown(cell, new), new


EXERCISE.mistakes_named(
    "gates-swapped",
    "Your cell is an LSTM, but it gives the four quarters other jobs than the weights were "
    "trained for. Books differ in their order: follow the statement's.",
    *(Cell("".join(order)) for order in permutations("ifgo") if order != tuple("ifgo")),
)
EXERCISE.mistakes_named(
    "quarters-interleaved",
    "The numbers go to the four parts in turn, as cards are dealt. "
    "Each part should have one unbroken quarter.",
    Cell(quarters=lambda sums: sums.unflatten(1, (-1, 4)).unbind(2)),
)
EXERCISE.mistakes_named(
    "wrong-activation",
    "A part is squashed by the wrong function, or by none. "
    "A gate says how much, from 0 to 1, but what it lets through can be negative too.",
    Cell(candidate=torch.sigmoid),
    Cell(candidate=torch.clone),
    Cell(candidate=lambda g: g.sigmoid().tanh()),
    Cell(gate=torch.tanh),
    Cell(gate=torch.clone),
    Cell(gate=torch.tanh, candidate=torch.sigmoid),
    Cell(shown=lambda old, new: new.sigmoid()),
)
EXERCISE.mistakes_named(
    "cell-not-squashed",
    "The output gate lets the cell through as it is. "
    "A cell can grow without limit, but the hidden state should stay between -1 and 1.",
    Cell(shown=lambda old, new: new),
)
EXERCISE.mistakes_named(
    "old-cell-shown",
    "Your new cell is right, but the hidden state is made from the old one. "
    "So it lags a token behind.",
    Cell(shown=lambda old, new: old.tanh()),
)
EXERCISE.mistakes_named(
    "results-swapped",
    "Both results are right, but each is in the other's place. Read again which comes first.",
    lambda *arguments: right(*arguments)[::-1],
)
EXERCISE.mistakes_named(
    "old-cell-returned",
    "The hidden state is right, but the cell that you return is the one that you were given. "
    "It would never remember anything.",
    lambda x, hidden, cell, w, u, b: (right(x, hidden, cell, w, u, b)[0], cell),
)
EXERCISE.mistakes_named(
    "wrong-sum",
    "The gates are made from the wrong sum: a term is missing, or counted twice. "
    "They depend on the token, the hidden state and the bias, once each.",
    lambda x, hidden, cell, w, u, b: right(x, hidden, cell, w, u, 0 * b),
    lambda x, hidden, cell, w, u, b: right(x, hidden, cell, w, u, 2 * b),
    lambda x, hidden, cell, w, u, b: right(x, 0 * hidden, cell, w, u, b),
)
