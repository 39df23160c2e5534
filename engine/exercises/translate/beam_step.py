"""A beam's step: states that follow their hypotheses

A real decoder does not read a whole prefix again at every step. It keeps a
state for each hypothesis: an LSTM's cell, or cached keys and values. Write
one step of beam search for such a decoder. All are torch tensors:

    prefixes           (beam, length)      the tokens so far; length may be 0
    totals             (beam,)             each prefix's log-probability
    states             (beam, size)        the decoder's state for each
    log_probabilities  (beam, vocabulary)  of the token after each

Extend every prefix by every token, and keep the `beam` most probable of all
those, best first. There are no ties among them, and no end token here.

Return their (prefixes, totals, states). The prefixes are one token longer.
A state is not computed here: each is that of the prefix that was extended.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.decoding.beam_step import beam_step
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import part_by_part

SKELETON = '''
import torch


def beam_step(prefixes, totals, states, log_probabilities):
    """Returns the next beam's (prefixes, totals, states)."""
    raise NotImplementedError
'''
HINTS = [
    "All beam * vocabulary candidates compete. One prefix may win several places, another none.",
    "Flatten the candidates' totals and take topk. A place in that flat list tells you both the "
    "parent's row and the token.",
    "The parent is place // vocabulary, and the token place % vocabulary. Index everything that "
    "has a row for each hypothesis by the parents.",
]


def generate(dice: Dice) -> Arguments:
    """Different whole numbers, and different eighths in the totals, leave no ties."""
    beam, vocabulary = dice.size(1, 5), dice.size(2, 7)
    wholes = 1 + dice.random.permutation(beam * vocabulary).reshape(beam, vocabulary)
    totals = dice.random.integers(2 * vocabulary, size=beam) + (1 + np.arange(beam)) / 8
    length = dice.pick(1, 2, 3, 5, 0)
    return {
        "prefixes": torch.tensor(dice.random.integers(vocabulary, size=(beam, length))),
        "totals": -torch.tensor(totals).float(),
        "states": dice.tensor(beam, dice.size(1, 4)),
        "log_probabilities": -torch.tensor(wholes).float(),
    }


EXERCISE = Exercise(
    beam_step,
    generate,
    compare=part_by_part(prefixes=("row", ""), totals=("row",), states=("row", "")),
    tries=40,
)
Rows = Callable[[Tensor, Tensor], Tensor]  # of a tensor, by the parents


def _best_of_each(candidates: Tensor) -> Tensor:
    return candidates.argmax(1) + candidates.size(1) * torch.arange(len(candidates))


def _best_of_each_sorted(candidates: Tensor) -> Tensor:
    return _best_of_each(candidates)[candidates.amax(1).argsort(descending=True)]


@dataclass(frozen=True)
class Step:
    """Each default is right. `choose` gives places among the flattened candidates."""

    choose: Callable[[Tensor], Tensor] = lambda totals: totals.flatten().topk(len(totals)).indices
    divisor_axis: int = 1
    prefixes: Rows = lambda rows, parents: rows[parents]
    states: Rows = lambda rows, parents: rows[parents]

    def __call__(
        self, prefixes: Tensor, totals: Tensor, states: Tensor, log_probabilities: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        candidates = totals[:, None] + log_probabilities
        places, divisor = self.choose(candidates), candidates.size(self.divisor_axis)
        parents, tokens = places // divisor, places % divisor
        longer = torch.cat([self.prefixes(prefixes, parents), tokens[:, None]], 1)
        return longer, candidates.flatten()[places], self.states(states, parents)


EXERCISE.mistakes_named(
    "states-not-reordered",
    "The hypotheses change places, but the decoder's states stay where they were. "
    "At the next step, one hypothesis goes on from what another has read.",
    Step(states=lambda rows, parents: rows),
    Step(states=lambda rows, parents: rows, prefixes=lambda rows, parents: rows),
)
EXERCISE.mistakes_named(
    "prefixes-not-reordered",
    "Each new token is put after whichever prefix stood in its row. "
    "It belongs after the one that it was scored for.",
    Step(prefixes=lambda rows, parents: rows),
)
EXERCISE.mistakes_named(
    "one-child-each",
    "Every prefix keeps its own best token, which is several greedy searches side by side. "
    "A good prefix may deserve more than one place.",
    Step(_best_of_each),
    Step(_best_of_each_sorted),
)
EXERCISE.mistakes_named(
    "wrong-order",
    "You keep the least probable candidates, or put the best last. "
    "The highest log-probability is the one nearest to 0.",
    Step(lambda totals: totals.flatten().argsort()[: len(totals)]),
    Step(lambda totals: totals.flatten().argsort()[-len(totals) :]),
)
EXERCISE.mistakes_named(
    "wrong-divisor",
    "The totals are right, but their places are turned into the wrong parents and tokens. "
    "How many candidates does each parent have?",
    Step(divisor_axis=0),
)
EXERCISE.mistakes_named(
    "totals-not-added",
    "Only the newest token's log-probability counts. "
    "A hypothesis is as probable as all its tokens together.",
    lambda prefixes, totals, states, newest: Step()(prefixes, 0 * totals, states, newest),
)
