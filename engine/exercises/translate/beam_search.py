"""Beam search: keep several beginnings

`next_log_probabilities(prefix)` takes a tuple of tokens, and gives a list
with the log-probability of each token 0, 1, 2, ... coming next. Those of a
hypothesis's tokens add up to its own. Start with the empty prefix, and repeat:

1. Extend every hypothesis in the beam by every token.
2. Keep the `width` most probable of all those. There are no ties.
3. Of those kept, one that ends with the token `end`, or has `limit` tokens,
   is finished and set aside. The others, however few, are the next beam.

When the beam is empty, the finished hypothesis with the highest score wins:

    score = log-probability / length ** length_penalty

The length counts `end` too, and `length_penalty` is 0 or more. You may stop
sooner if the winner can no longer change. Return the winner's tokens, with
its `end` if it has one, and its log-probability (not its score).
"""

from dataclasses import replace

from nlplab.engine.decoding.beam import beam_search
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.translate.beams import ToyModel, compare, watch
from nlplab.engine.exercises.translate.wrong_search import Hypothesis, Search, Searching

SKELETON = '''
def beam_search(next_log_probabilities, end, width, limit, length_penalty):
    """Returns (tokens, log-probability). `width` and `limit` are at least 1."""
    raise NotImplementedError
'''
HINTS = [
    "Keep two lists of (tokens, log-probability): the beam, and the finished hypotheses.",
    "Each round makes one list of all the candidates, sorts it and cuts it. A hypothesis that "
    "finishes first need not win: dividing by the length can lift a longer one above it.",
    "Loop while the beam has anything in it. Of the best `width` candidates, move the finished "
    "ones aside and let the rest be the beam. At the end take max(finished, key=score).",
]


def generate(dice: Dice) -> Arguments:
    vocabulary = dice.size(2, 5)
    model = ToyModel(int(dice.random.integers(1 << 30)), vocabulary, dice.pick(1, 0.5, 2))
    arguments = {
        "next_log_probabilities": model,
        "end": dice.size(0, vocabulary - 1),
        "width": dice.size(1, 4),
        "limit": dice.size(1, 7),
        "length_penalty": dice.pick(0.0, 1.0, 1.0, 0.6, 2.0),
    }
    needed = tuple(watch(beam_search.plain, arguments).asked)
    return arguments | {"next_log_probabilities": replace(model, described=needed)}


EXERCISE = Exercise(beam_search, generate, run=watch, compare=compare, tries=200, patience=60)
right = beam_search.plain


def _best_score(now: Searching) -> float:
    return max(map(now.score, now.finished))


def _ahead_for_one_more_token(now: Searching) -> bool:
    tokens, total = now.beam[0]
    return _best_score(now) >= now.score(((*tokens, now.end), total))


def _up_to_the_end(now: Searching) -> Hypothesis:
    tokens, total = Search().winner(now)
    return tokens[: tokens.index(now.end) + 1] if now.end in tokens else tokens, total


def _best_that_ended(now: Searching) -> Hypothesis:
    return max(now.ended() or now.finished, key=now.score)


def _without_the_end(now: Searching) -> Hypothesis:
    tokens, total = Search().winner(now)
    return tuple(token for token in tokens if token != now.end), total


def _beside_the_finished(now: Searching, ranked: list[Hypothesis]) -> list[Hypothesis]:
    best = sorted([*ranked, *now.finished], key=lambda each: -each[1])[: now.width]
    return [each for each in ranked[: now.width] if each in best]


def _until_full(now: Searching, ranked: list[Hypothesis]) -> list[Hypothesis]:
    going = [place for place, (tokens, _) in enumerate(ranked) if tokens[-1] != now.end]
    return ranked[: going[now.width - 1] + 1] if len(going) >= now.width else ranked


def _all_that_end(now: Searching, ranked: list[Hypothesis]) -> list[Hypothesis]:
    going = [each for each in ranked if each[0][-1] != now.end]
    return going[: now.width] + [each for each in ranked if each[0][-1] == now.end]


def _best_of_each(now: Searching, ranked: list[Hypothesis]) -> list[Hypothesis]:
    if len(ranked[0][0]) == 1:
        return ranked[: now.width]
    return list({each[0][:-1]: each for each in reversed(ranked)}.values())


NEVER_ENDS = Search(ends=lambda now, tokens: False, goes_on=lambda now, tokens: True)
EXERCISE.mistakes_named(
    "goes-on-after-end",
    "A hypothesis that has written the end token stays in your beam, and is extended again. "
    "What a model says after the end means nothing, and it crowds out live hypotheses.",
    NEVER_ENDS,
    replace(NEVER_ENDS, winner=_up_to_the_end),
    Search(goes_on=lambda now, tokens: True),
)
EXERCISE.mistakes_named(
    "stops-too-soon",
    "You stop while a hypothesis in the beam could still win. "
    "Its log-probability can only fall, but what can its score do as it grows longer?",
    Search(stops=lambda now: True),
    Search(stops=lambda now: now.kept[0] in now.finished),
    Search(stops=lambda now: len(now.finished) >= now.width),
    Search(stops=lambda now: _best_score(now) >= now.beam[0][1]),
    Search(stops=lambda now: _best_score(now) >= now.score(now.beam[0])),
    Search(stops=_ahead_for_one_more_token),
    Search(stops=lambda now: max(total for _, total in now.finished) >= now.beam[0][1]),
)
EXERCISE.mistakes_named(
    "no-length-penalty",
    "Your winner is simply the most probable finished hypothesis. "
    "Every token lowers a log-probability, so that favours the short ones.",
    lambda model, end, width, limit, penalty: right(model, end, width, limit, 0),
)
EXERCISE.mistakes_named(
    "wrong-length-penalty",
    "The right hypotheses finish, but they are ranked by another score than the statement's. "
    "Check what the length counts, and what is done with it.",
    lambda model, end, width, limit, penalty: right(model, end, width, limit, 1),
    Search(score=lambda now, tokens, total: total * len(tokens) ** now.penalty),
    Search(score=lambda now, tokens, total: total / (len(tokens) + 5) ** now.penalty),
    Search(score=lambda now, tokens, total: total / (len(tokens) + 1) ** now.penalty),
    Search(score=lambda now, tokens, total: total / max(1, len(tokens) - 1) ** now.penalty),
    Search(
        score=lambda now, tokens, total: (
            total / max(1, len(tokens) - (tokens[-1] == now.end)) ** now.penalty
        )
    ),
)
EXERCISE.mistakes_named(
    "wrong-winner",
    "The right hypotheses finish, but you do not return the best of them. "
    "The highest score is the one nearest to 0, whenever it was found.",
    Search(winner=lambda now: now.finished[-1]),
    Search(winner=lambda now: min(now.finished, key=now.score)),
)
EXERCISE.mistakes_named(
    "score-returned",
    "The winner is right, but the number beside it is its score. "
    "That is only for choosing among the finished.",
    Search(winner=lambda now: (Search().winner(now)[0], _best_score(now))),
)
EXERCISE.mistakes_named(
    "end-left-out",
    "The winner is right, but its end token is gone. "
    "The caller needs it, to tell a finished sentence from one that was cut off.",
    Search(winner=_without_the_end),
)
EXERCISE.mistakes_named(
    "limit-mishandled",
    "Your search goes wrong only for hypotheses that reach the limit. "
    "With exactly that many tokens, one is finished and competes like any other.",
    Search(winner=_best_that_ended),
    Search(winner=lambda now: max(now.ended(), key=now.score)),
    lambda model, end, width, limit, penalty: right(model, end, width, limit + 1, penalty),
    lambda model, end, width, limit, penalty: right(model, end, width, limit - 1, penalty),
)
EXERCISE.mistakes_named(
    "greedy",
    "Each prefix goes on only with its own best token. "
    "A prefix's second best can be better than another's best.",
    lambda model, end, width, limit, penalty: right(model, end, 1, limit, penalty),
    Search(keep=_best_of_each),
)
EXERCISE.mistakes_named(
    "finished-narrow-the-beam",
    "Hypotheses that finished at earlier steps go on taking up places in your beam. "
    "Some searches do that, but in this one every step keeps the full number of candidates.",
    Search(keep=lambda now, ranked: ranked[: now.width - len(now.finished)]),
    Search(keep=_beside_the_finished),
)
EXERCISE.mistakes_named(
    "finished-before-pruning",
    "You set aside the candidates that end first, and then fill the beam with the others. "
    "In this search they all compete for the same places.",
    Search(keep=_all_that_end),
    Search(keep=_until_full),
)
EXERCISE.mistakes_named(
    "totals-not-added",
    "Only the newest token's log-probability counts. "
    "A hypothesis is as probable as all its tokens together.",
    Search(add=lambda total, newest: newest),
)
EXERCISE.mistakes_named(
    "worst-kept",
    "Your beam keeps the least probable candidates. "
    "The highest log-probability is the one nearest to 0.",
    Search(keep=lambda now, ranked: ranked[-now.width :]),
)
