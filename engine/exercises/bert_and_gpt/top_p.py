"""Top-p sampling: cutting off the unlikely tail

Thousands of unlikely tokens together are likely enough to spoil a text. So
before a token is drawn, keep only the most probable ones: the fewest whose
probabilities add up to at least `p`. Among equals, keep whichever you like.

`probabilities` is a NumPy vector that sums to 1, in any order, and 0 < p <= 1.
Return the distribution to draw from, as a new vector in the same order. The
kept tokens keep their proportions and sum to 1, and the others have 0.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from nlplab.engine.decoding.sampling import top_p
from nlplab.engine.exercises.comparing import as_floats, is_array
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise, Function, call

SKELETON = '''
import numpy as np


def top_p(probabilities, p):
    """(vocabulary,) -> (vocabulary,)"""
    raise NotImplementedError
'''
HINTS = [
    "Try [0.25, 0.5, 0.25] by hand, with p = 0.25, 0.5 and 0.625. Can nothing be kept?",
    "argsort gives the tokens in order, and cumsum their running total. A token is needed if the "
    "total before it is still short of p.",
    "Walk through the tokens from the most probable. Copy each into an array of zeros, at its own "
    "index, and stop once the total has reached p. Then divide by that total.",
]


def generate(dice: Dice) -> Arguments:
    """All are multiples of a power of a half, so that a sum which just reaches p is exact."""
    tokens, parts = dice.size(1, 10), dice.pick(8, 16, 16, 64, 1024)
    shares = dice.random.multinomial(parts, dice.random.dirichlet(np.ones(tokens)))
    just_reached = dice.random.choice(np.sort(shares)[::-1].cumsum())
    p = dice.pick(dice.random.integers(1, parts), just_reached - 0.5, just_reached) / parts
    return {"probabilities": shares / parts, "p": float(p)}


def run(function: Function, arguments: Arguments) -> Any:
    """Among equal tokens, the kept ones are moved to the front."""
    before = arguments["probabilities"].copy()
    result = call(function, arguments)
    if not (is_array(result) or isinstance(result, list)) or np.shape(result) != before.shape:
        return result
    kept = as_floats(result).copy()
    for equal in (before == each for each in set(before)):
        kept[equal] = -np.sort(-kept[equal])
    return kept


EXERCISE = Exercise(top_p, generate, run=run, tries=150)
right = top_p.plain
Rule = Callable[[Array, Array, float], Any]  # the ranked probabilities, their running total, p


def _keeping(rule: Rule, probabilities: Array, p: float, descending: bool = True) -> Array:
    order = np.argsort(-probabilities if descending else probabilities)
    ranked = probabilities[order]
    kept = np.zeros_like(ranked)
    kept[order] = ranked * rule(ranked, ranked.cumsum(), p)
    return np.asarray(kept / kept.sum())


def _and_the_first(rule: Rule) -> Rule:
    return lambda ranked, total, p: rule(ranked, total, p) | (np.arange(len(ranked)) == 0)


def _with_or_without_the_first(*rules: Rule) -> list[Function]:
    return [partial(_keeping, each) for rule in rules for each in (rule, _and_the_first(rule))]


def _by_rank_as_index(probabilities: Array, p: float) -> Array:
    kept = probabilities * (right(np.sort(probabilities)[::-1], p) > 0)
    return np.asarray(kept / kept.sum())


def _unsorted(probabilities: Array, p: float) -> Array:
    kept = probabilities * (probabilities.cumsum() - probabilities < p)
    return np.asarray(kept / kept.sum())


EXERCISE.mistakes_named(
    "crossing-token-dropped",
    "You leave out the token that takes the total up to p or past it, so the rest fall short. "
    "Try a distribution whose best token alone is above p.",
    *_with_or_without_the_first(lambda _, total, p: total <= p, lambda _, total, p: total < p),
)
EXERCISE.mistakes_named(
    "one-too-many",
    "When the total is exactly p, you keep one more token. Reaching p is enough.",
    partial(_keeping, lambda ranked, total, p: total - ranked <= p),
    partial(_keeping, lambda _, total, p: np.arange(len(total)) <= np.argmax(total > p)),
)
EXERCISE.mistakes_named(
    "not-cumulative",
    "You compare each token's own probability with p. It is their total that has to reach p.",
    *_with_or_without_the_first(lambda own, _, p: own >= p, lambda own, _, p: own > p),
)
EXERCISE.mistakes_named(
    "all-ties-kept",
    "You keep every token that is as probable as the last one needed. "
    "Among equals, that can be more than the fewest.",
    partial(_keeping, lambda ranked, total, p: ranked >= ranked[np.searchsorted(total, p)]),
)
EXERCISE.mistakes_named(
    "wrong-order",
    "You do not begin with the most probable token, so unlikely ones are kept. "
    "The tokens come in any order, and NumPy sorts upwards.",
    partial(_keeping, lambda ranked, total, p: total - ranked < p, descending=False),
    _unsorted,
)
EXERCISE.mistakes_named(
    "order-not-restored",
    "The right probabilities are kept, but they end up on other tokens. "
    "A probability's index is the token that it belongs to.",
    lambda probabilities, p: right(np.sort(probabilities)[::-1], p),
    _by_rank_as_index,
    lambda probabilities, p: right(np.sort(probabilities)[::-1], p)[np.argsort(-probabilities)],
)
EXERCISE.mistakes_named(
    "not-renormalised",
    "The right tokens are kept, but their probabilities do not sum to 1. "
    "What was cut off has to be shared among them.",
    lambda probabilities, p: probabilities * (right(probabilities, p) > 0),
    lambda probabilities, p: probabilities * (right(probabilities, p) > 0) / p,
)
