"""Learning BPE: which pieces are worth having

Start with every word cut into its characters. Count each pair of neighbouring
pieces, and merge the commonest pair in all the words. Then count again.

- `word_counts` is a dict of how often each word occurs. A pair counts that
  many times for every place where it stands in the word: a a a holds (a, a)
  twice. Words have no spaces and no end-of-word mark, and no pair spans two.
- If several pairs are the commonest, take any of them.
- A merge goes through a word from left to right: a a a becomes aa a.
- Stop after `most` merges, or sooner if no pair has a count of 2 or more.

Return the merges in the order learnt, as a list of pairs of strings.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from nlplab.engine.data.bpe import Pair, learn_merges, merge
from nlplab.engine.exercises.comparing import shown
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function, WrongError, call
from nlplab.engine.exercises.findings import Difference, Steps
from nlplab.engine.exercises.translate.bpe import ALPHABETS, first_only, replaced_as_text
from nlplab.engine.messages import _

SKELETON = '''
from collections import Counter


def learn_merges(word_counts, most):
    """learn_merges({"low": 5, "lot": 2}, 2) is [("l", "o"), ("lo", "w")]"""
    raise NotImplementedError
'''
HINTS = [
    "Keep each word's current pieces beside its count. Every round counts, chooses and merges.",
    "zip(pieces, pieces[1:]) gives a word's pairs. A merge makes new pairs and destroys old ones, "
    "so begin each round with an empty Counter.",
    "Add the word's count for each of its pairs. Stop if there are none, or the highest count is "
    "below 2. Otherwise note that pair, and merge it in every word as in the exercise bpe.",
]
Words = list[tuple[list[str], int]]  # each one's pieces, and its count


@dataclass(frozen=True)
class Rules:
    """A way to learn merges; each default is right. Ties leave it a choice, so an answer is
    replayed, to see whether these rules allow each of its merges."""

    pairs: Callable[[list[str]], Iterable[Pair]] = pairwise
    add: Callable[[int, int], int] = lambda so_far, count: so_far + count
    merge: Callable[[list[str], Pair], list[str]] = merge
    best: Callable[[Iterable[int]], int] = max
    least: int = 2  # the count that is worth a merge
    extra: int = 0  # merges beyond `most`

    def __call__(self, word_counts: Mapping[str, int], most: int) -> list[Pair]:
        return self.replay(word_counts, most, [])[0]

    def counts(self, words: Words) -> Counter[Pair]:
        counts: Counter[Pair] = Counter()
        for pieces, count in words:
            for pair in self.pairs(pieces):
                counts[pair] = self.add(counts[pair], count)
        return counts

    def replay(
        self, word_counts: Mapping[str, int], most: int, wanted: list[Pair]
    ) -> tuple[list[Pair], list[Counter[Pair]]]:
        """The merges, as `wanted` wherever that is allowed, and the counts before each."""
        words = [(list(word), count) for word, count in word_counts.items()]
        merges: list[Pair] = []
        rounds = [self.counts(words)]
        while len(merges) < most + self.extra:
            worthy = {pair: count for pair, count in rounds[-1].items() if count >= self.least}
            if not worthy:
                break
            best = self.best(worthy.values())
            choices = [*wanted[len(merges) :][:1], *worthy]
            merges.append(next(pair for pair in choices if worthy.get(pair) == best))
            words = [(self.merge(pieces, merges[-1]), count) for pieces, count in words]
            rounds.append(self.counts(words))
        return merges, rounds


@dataclass(frozen=True)
class Learnt:
    merges: list[Pair]
    rules: Rules
    arguments: Arguments


def generate(dice: Dice) -> Arguments:
    letters, highest = list(dice.pick(*ALPHABETS)), dice.pick(3, 1, 9, 9)
    word_counts = {}
    for _word in range(dice.size(1, 6)):
        word = "".join(dice.random.choice(letters, dice.size(1, 8)))
        word_counts[word] = int(dice.random.integers(1, highest + 1))
    return {"word_counts": word_counts, "most": dice.size(0, 12)}


def run(learn: Function, arguments: Arguments) -> Learnt:
    match merges := call(learn, arguments):
        case [*pairs] if all(map(_is_pair, pairs)):
            rules = learn if isinstance(learn, Rules) else Rules()
            return Learnt([(left, right) for left, right in pairs], rules, arguments)
    raise WrongError(
        _("The result is {result}, and should be a list of pairs of strings.", result=shown(merges))
    )


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and [isinstance(v, str) for v in value] == [True, True]


def compare(yours: Learnt, right: Learnt) -> Difference | None:
    allowed, rounds = right.rules.replay(**right.arguments, wanted=yours.merges)
    if allowed == yours.merges:
        return None
    step = next(n for n in range(len(rounds)) if yours.merges[n : n + 1] != allowed[n : n + 1])
    if step == len(yours.merges):
        message = _(
            "It stops before merge {step}, though a pair is still worth merging.", step=step
        )
    elif step == len(allowed):
        message = _("It goes on to merge {step}, where it should stop.", step=step)
    else:
        wording = _("Merge {step} is {pair}, which is not the commonest pair.")
        message = wording.format(step=step, pair=shown(yours.merges[step]))

    def lines(merges: list[Pair]) -> list[str]:
        so_far = zip(merges[: step + 1], rounds, strict=False)
        return [
            _("{pair}  (count {count})", pair=" + ".join(pair), count=counts[pair])
            for pair, counts in so_far
        ]

    return Difference(message, Steps(lines(yours.merges), lines(allowed), _("the merges")))


EXERCISE = Exercise(
    learn_merges,
    generate,
    ready_made=("train_from_iterator",),
    patience=3600,
    run=run,
    compare=compare,
    tries=150,
)


def _without_overlaps(pieces: list[str]) -> Iterable[Pair]:
    for pair in dict.fromkeys(pairwise(pieces)):
        yield from [pair] * (len(pieces) - len(merge(pieces, pair)))


EXERCISE.mistakes_named(
    "word-counts-ignored",
    "Every word counts once, however often it occurs. "
    "The pieces that are worth having are those of the common words.",
    Rules(add=lambda so_far, count: so_far + 1),
)
EXERCISE.mistakes_named(
    "counts-overwritten",
    "A pair gets the count of the last word that holds it. All its places should add up.",
    Rules(add=lambda so_far, count: count),
)
EXERCISE.mistakes_named(
    "repeats-not-counted",
    "A pair that stands in a word several times is counted too seldom. "
    "Every place counts, even one that overlaps another.",
    Rules(pairs=lambda pieces: dict.fromkeys(pairwise(pieces))),
    Rules(pairs=_without_overlaps),
)
EXERCISE.mistakes_named(
    "pairs-missed",
    "Some of a word's pairs are never counted. Every piece but the last begins one.",
    Rules(pairs=lambda pieces: pairwise(pieces[:-1])),
    Rules(pairs=lambda pieces: list(pairwise(pieces))[::2]),
)
EXERCISE.mistakes_named(
    "words-not-updated",
    "Every round counts the words as they were at the start. "
    "A merge changes their pieces, and so which pairs there are.",
    Rules(merge=lambda pieces, pair: pieces),
)
EXERCISE.mistakes_named(
    "first-occurrence-only",
    "Each merge is made only at its first place in a word. A word can hold a pair many times.",
    Rules(merge=first_only),
)
EXERCISE.mistakes_named(
    "piece-boundaries-ignored",
    "Your merge also joins the end of a longer piece to the start of the next. "
    "It should join two whole pieces, and only those two.",
    Rules(merge=replaced_as_text),
)
EXERCISE.mistakes_named(
    "rarest-first",
    "You merge the pair with the lowest count. That shortens the text least.",
    Rules(best=min),
)
EXERCISE.mistakes_named(
    "wrong-stop",
    "Your merges are right, but you stop at the wrong one. "
    "Read again the two reasons to stop, and try each at its very edge.",
    Rules(least=1),
    Rules(least=3),
    Rules(extra=1),
    Rules(extra=-1),
)
