"""Choosing masks: BERT's fill-in-the-blank test

In each row of `ids`, (rows, length), choose `count` different positions at
random, every choice equally likely. Never choose a special token: one whose
id is True in `is_special`, (vocabulary,). Each chosen token, by itself, is

    80% of the time  replaced by `mask_id`, which is special
    10%              replaced by any token that is not special, at random
    10%              left as it is

The arrays are NumPy's, and 1 <= count <= length. `random` is a NumPy
Generator; another source will do too. Return three arrays of integers:

    shown      (rows, length)  a copy of `ids`, with those replacements
    positions  (rows, count)   the chosen positions, in any order
    targets    (rows, count)   the ids that stood there

If a row has too few ordinary tokens, choose them all. Each place that is left
over gets the target -100, and any position from 0 to length - 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nlplab.engine.exercises.bert_and_gpt.tallies import Flags, compare, tally
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.labs.bert.masking import choose_masks
from nlplab.engine.nn.losses import IGNORED, Ids

SKELETON = '''
import numpy as np


def choose_masks(ids, count, is_special, mask_id, random):
    """Returns (shown, positions, targets)."""
    raise NotImplementedError
'''
HINTS = [
    "Take one row at a time. is_special[row] says which of its positions may not be chosen.",
    "random.permutation shuffles the ordinary positions: take the first `count`. Note the targets "
    "before you replace anything.",
    "Draw one number from 0 to 1 for each chosen token, and compare that same number with 0.8 and "
    "0.9. np.flatnonzero(~is_special) are the ids to draw a random token from.",
]
VOCABULARY = 24


def generate(dice: Dice) -> Arguments:
    """Its first row has more ordinary tokens than are wanted, and a second may have too few."""
    special = dice.pick([0, 1, 2, 3], [0, 9, 10, 23])
    is_special = np.isin(np.arange(VOCABULARY), special)
    count = dice.pick(2, 3, 3, 4, 1)
    length = count + 2 + dice.size(1, 3)
    ids = dice.random.choice(np.flatnonzero(~is_special), (dice.pick(1, 2, 2), length))
    ids[0, [0, int(dice.random.integers(2, length))]] = special[1:3]
    ids[1:, dice.pick(count - 1, count - 1, count + 1) :] = special[0]
    return {"ids": ids, "count": count, "is_special": is_special, "mask_id": special[3]}


EXERCISE = Exercise(choose_masks, generate, run=tally, compare=compare, tries=10)
Random = np.random.Generator


def _shuffled(special: Flags, count: int, random: Random) -> Ids:
    return np.argsort(random.random(special.shape) + special)[:, :count]


def _with_repeats(special: Flags, count: int, random: Random) -> Ids:
    return np.hstack([_shuffled(special, 1, random) for _ in range(count)])


@dataclass(frozen=True)
class Masker:
    """Each default is right. `choose` is given which positions hold special tokens."""

    choose: Callable[[Flags, int, Random], Ids] = _shuffled
    masked: float = 0.8
    replaced: float = 0.1
    spared: Callable[[Flags], Flags] = lambda is_special: is_special
    pool: Callable[[Flags], Any] = lambda is_special: np.flatnonzero(~is_special)
    targets: Callable[[Ids, Ids, int], Ids] = lambda before, after, mask_id: before
    always_full: bool = False
    draws: Callable[[int, int], tuple[int, int]] = lambda rows, count: (rows, count)

    def __call__(
        self, ids: Ids, count: int, is_special: Flags, mask_id: int, random: Random
    ) -> tuple[Ids, Ids, Ids]:
        special = self.spared(is_special)[ids]
        positions = self.choose(special, count, random)
        left_over = np.arange(count) >= (~special).sum(1, keepdims=True) + count * self.always_full
        before = np.take_along_axis(ids, positions, 1)
        draws = random.random(self.draws(len(ids), count))
        fates = [left_over, draws < self.masked, draws < self.masked + self.replaced]
        others = random.choice(self.pool(is_special), before.shape)
        after, shown = np.select(fates, [before, mask_id, others], before), ids.copy()
        shown[np.nonzero(~left_over)[0], positions[~left_over]] = after[~left_over]
        return shown, positions, np.where(left_over, IGNORED, self.targets(before, after, mask_id))


EXERCISE.mistakes_named(
    "always-masked",
    "Every chosen token becomes the mask. "
    "Later inputs never hold one, so the model must also learn about tokens that look ordinary.",
    Masker(masked=1),
)
EXERCISE.mistakes_named(
    "drawn-twice",
    "Your shares are those of a second draw, made only for the tokens that were not masked. "
    "A share of those is not the same share of all.",
    Masker(replaced=0.2 * 0.1),
    Masker(replaced=0.2 * 0.9),
)
EXERCISE.mistakes_named(
    "wrong-shares",
    "The right tokens are chosen, but their three fates do not come 80, 10 and 10 times in 100. "
    "Work out the chance of reaching each of your cases.",
    Masker(replaced=0),
    Masker(replaced=0.2),
    Masker(masked=0.9),
    Masker(masked=0.9, replaced=0),
    Masker(masked=0.72),
    Masker(masked=0.1),
)
EXERCISE.mistakes_named(
    "one-draw-for-a-row",
    "All the chosen tokens of a row meet the same fate. Each needs a random number of its own.",
    Masker(draws=lambda rows, count: (rows, 1)),
)
EXERCISE.mistakes_named(
    "special-tokens-chosen",
    "Padding and separators are chosen too. "
    "They are too easy to guess, and the model needs them to find its way.",
    Masker(spared=np.zeros_like),
    Masker(spared=lambda is_special: np.arange(len(is_special)) == 0),
    Masker(always_full=True),
)
EXERCISE.mistakes_named(
    "special-replacement",
    "Your random token can be a special one. "
    "A separator or padding in the middle of a sentence changes what the input means.",
    Masker(pool=len),
)
EXERCISE.mistakes_named(
    "chosen-twice",
    "A row can have one position twice, and so fewer blanks than it should. "
    "Look up whether your way of drawing puts back what it has drawn.",
    Masker(_with_repeats),
    Masker(_with_repeats, always_full=True),
)
EXERCISE.mistakes_named(
    "positions-not-random",
    "You always take a row's first ordinary tokens. The model would never be tested on the rest.",
    Masker(lambda special, count, _: np.argsort(special, kind="stable")[:, :count]),
)
EXERCISE.mistakes_named(
    "targets-after-masking",
    "Your targets are what the model is shown, so it learns to predict the mask itself. "
    "Are they read too late, or from an array that has been changed?",
    Masker(targets=lambda before, after, mask_id: after),
)
