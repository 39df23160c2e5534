"""Applying BPE: from a word to its pieces

Byte-pair encoding starts from a word's characters, and makes the `merges` in
the order in which they were learnt. The merge ("l", "o") joins every piece
"l" that is followed by a piece "o" into the one piece "lo". Each merge goes
through the word from left to right, so ("a", "a") turns a a a into aa a.

`word` is a string of one or more characters, in any script, with no spaces.
`merges` is a list of pairs of strings, and may be empty. Each joins characters
or pieces that earlier merges made, and no two make the same piece. Return the
list of pieces. There is no end-of-word mark.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import pairwise, product

from nlplab.engine.data.bpe import Pair, encode, merge
from nlplab.engine.exercises.comparing import difference, shown
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.findings import Difference
from nlplab.engine.messages import _

SKELETON = '''
def encode(word, merges):
    """encode("lower", [("l", "o"), ("lo", "w")]) is ["low", "e", "r"]"""
    raise NotImplementedError
'''
HINTS = [
    "Write a helper that makes one merge in a list of pieces. The rest is a loop.",
    "Build a new list as you go: deleting from a list while you walk along it skips pieces.",
    "Keep an index. If the piece there and the next are the pair, append them joined and move on "
    "by two; if not, append the piece and move on by one.",
]
ALPHABETS = ("ab", "abc", "abc", "lowe", "哈尔滨", "aA.+é")


def generate(dice: Dice) -> Arguments:
    """The merges are found in words like this one, so that many fit it and compete for it."""
    letters = list(dice.pick(*ALPHABETS))
    word = "".join(dice.random.choice(letters, dice.size(1, 14)))
    others = ["".join(dice.random.choice(letters, 5)), word[len(word) // 2 :], word[1:-1]]
    words = [list(each) for each in (word, *others)]
    merges: list[Pair] = []
    for _merge in range(dice.size(0, 10)):
        pairs = [pair for pieces in words for pair in pairwise(pieces)]
        known = [*letters, *map("".join, merges)]
        if dice.random.random() < 0.3:  # it spells a part of the word, but may not fit its pieces
            pairs = [pair for pair in product(known, known) if "".join(pair) in word]
        if pairs := [pair for pair in pairs if "".join(pair) not in known]:
            merges.append(pairs[dice.random.integers(len(pairs))])
            words = [merge(pieces, merges[-1]) for pieces in words]
    return {"word": word, "merges": merges}


def compare(yours: object, right: list[str]) -> Difference | None:
    found = difference(yours, right, _("the pieces"))
    if found and found.picture:
        return Difference(
            _("It gives {yours}, not {right}.", yours=shown(yours), right=shown(right)),
            found.picture,
        )
    return found and difference(yours, right)


EXERCISE = Exercise(encode, generate, ready_made=("tokenize",), compare=compare, tries=200)
right = encode.plain
Merge = Callable[[list[str], Pair], list[str]]


def _merging_by(step: Merge, word: str, merges: Sequence[Pair]) -> list[str]:
    return reduce(step, merges, list(word))


def _joined_at(pieces: list[str], place: int) -> list[str]:
    return [*pieces[:place], pieces[place] + pieces[place + 1], *pieces[place + 2 :]]


def first_only(pieces: list[str], pair: Pair) -> list[str]:
    pairs = list(pairwise(pieces))
    return _joined_at(pieces, pairs.index(pair)) if pair in pairs else pieces


def _scanning(
    pieces: list[str], fits: Callable[[Pair], bool], moves_on: Callable[[int], int]
) -> list[str]:
    """One walk along the word. After a merge at some place, it goes on from `moves_on(place)`."""
    place = 0
    while place < len(pieces) - 1:
        if fits((pieces[place], pieces[place + 1])):
            pieces, place = _joined_at(pieces, place), moves_on(place)
        else:
            place += 1
    return pieces


def _by_place(moves_on: Callable[[int], int], word: str, merges: Sequence[Pair]) -> list[str]:
    return _scanning(list(word), merges.__contains__, moves_on)


def _in_passes(moves_on: Callable[[int], int], word: str, merges: Sequence[Pair]) -> list[str]:
    return reduce(lambda now, _: _scanning(now, merges.__contains__, moves_on), word, list(word))


def _by_choice(choose: Callable[[list[Pair]], Pair], word: str, merges: list[Pair]) -> list[str]:
    """Again and again, `choose` is given the merges that fit, in the order learnt."""
    pieces = list(word)
    while fitting := [pair for pair in merges if pair in pairwise(pieces)]:
        pieces = merge(pieces, choose(fitting))
    return pieces


def _latest_one_at_a_time(word: str, merges: list[Pair]) -> list[str]:
    pieces = list(word)
    while fitting := [
        (merges.index(pair), place) for place, pair in enumerate(pairwise(pieces)) if pair in merges
    ]:
        pieces = _joined_at(pieces, max(fitting)[1])
    return pieces


def _leftmost_everywhere(word: str, merges: Sequence[Pair]) -> list[str]:
    pieces = list(word)
    while fitting := [pair for pair in pairwise(pieces) if pair in merges]:
        pieces = merge(pieces, fitting[0])
    return pieces


def _from_the_right(pieces: list[str], pair: Pair) -> list[str]:
    mirrored = merge([piece[::-1] for piece in pieces[::-1]], (pair[1][::-1], pair[0][::-1]))
    return [piece[::-1] for piece in mirrored[::-1]]


def _overlapping(pieces: list[str], pair: Pair) -> list[str]:
    after = pairwise([*pieces, ""])
    return [left + right if (left, right) == pair else left for left, right in after]


def _without_the_last(pieces: list[str], pair: Pair) -> list[str]:
    merged = merge(pieces, pair)
    return merged[:-1] if merged[-1:] == pieces[-1:] else merged


def replaced_as_text(pieces: list[str], pair: Pair) -> list[str]:
    return " ".join(pieces).replace(" ".join(pair), "".join(pair)).split()


def _by_spelling(pieces: list[str], pair: Pair) -> list[str]:
    return _scanning(pieces, lambda found: "".join(found) == "".join(pair), lambda at: at + 1)


EXERCISE.mistakes_named(
    "merges-out-of-order",
    "Every merge that you make is in the list, but you do not make them in its order. "
    "Where two merges want the same piece, the one that was learnt first gets it.",
    partial(_by_place, lambda place: 0),
    partial(_by_place, lambda place: place),
    partial(_by_place, lambda place: place + 1),
    partial(_in_passes, lambda place: place),
    partial(_in_passes, lambda place: place + 1),
    _leftmost_everywhere,
    partial(_by_choice, lambda fitting: fitting[-1]),
    partial(_by_choice, min),
    _latest_one_at_a_time,
    lambda word, merges: right(word, merges[::-1]),
    lambda word, merges: right(word, sorted(merges)),
    lambda word, merges: right(word, sorted(merges, key=lambda pair: len("".join(pair)))),
    lambda word, merges: right(word, merges[::-1] * len(word)),
)
EXERCISE.mistakes_named(
    "only-characters-merged",
    "You join characters into pairs, but never a longer piece to anything. "
    "Later merges build on what the earlier ones have made, and so must come after them.",
    lambda word, merges: right(word, [pair for pair in merges if len("".join(pair)) == 2]),
)
EXERCISE.mistakes_named(
    "merge-left-out",
    "The merge at one end of the list is never made. Look at your ranges, and at a rank of 0.",
    lambda word, merges: right(word, merges[1:]),
    lambda word, merges: right(word, merges[:-1]),
)
EXERCISE.mistakes_named(
    "last-pair-missed",
    "The word's last two pieces are never joined. Look at where your loop stops.",
    partial(_merging_by, lambda pieces, pair: merge(pieces[:-1], pair) + pieces[-1:]),
)
EXERCISE.mistakes_named(
    "first-occurrence-only",
    "Each merge is made only at the first place where it fits. A word can hold a pair many times.",
    partial(_merging_by, first_only),
)
EXERCISE.mistakes_named(
    "piece-skipped",
    "After a merge you step too far, and miss a pair that comes right behind it. "
    "The list has just become shorter.",
    partial(_merging_by, lambda pieces, pair: _scanning(pieces, pair.__eq__, lambda at: at + 2)),
    partial(
        _merging_by,
        lambda pieces, pair: f" {' '.join(pieces)} ".replace(
            f" {' '.join(pair)} ", f" {''.join(pair)} "
        ).split(),
    ),
)
EXERCISE.mistakes_named(
    "right-to-left",
    "Where a pair overlaps itself, as in a a a, you join the last two. "
    "The model has only ever seen such a word cut the other way.",
    partial(_merging_by, _from_the_right),
)
EXERCISE.mistakes_named(
    "piece-used-twice",
    "The second piece of a pair is merged, and then kept as well. "
    "Your pieces no longer spell the word.",
    partial(_merging_by, _overlapping),
)
EXERCISE.mistakes_named(
    "last-piece-lost",
    "The word's last piece is dropped unless it is merged. "
    "It begins no pair, but it still belongs to the word.",
    partial(_merging_by, _without_the_last),
)
EXERCISE.mistakes_named(
    "piece-boundaries-ignored",
    "You match a merge's letters, wherever the pieces that hold them begin and end. "
    "A merge joins two whole pieces, and only those two.",
    partial(_merging_by, replaced_as_text),
    partial(_merging_by, _by_spelling),
)
EXERCISE.mistakes_named(
    "word-altered",
    "Your pieces spell the word in lower case, or with a mark at its end. "
    "Some tokenizers do that first, but here they must spell just what was given.",
    lambda word, merges: right(word.lower(), merges),
    lambda word, merges: [*right(word, merges), "</w>"],
)


@EXERCISE.mistake(
    "longest-match",
    "You take the longest known piece at each place, as WordPiece does. "
    "BPE can cut a word otherwise, because it replays its merges.",
)
def longest_first(word: str, merges: Sequence[Pair]) -> list[str]:
    if not word:
        return []
    known = [word[0], *map("".join, merges)]
    piece = max(filter(word.startswith, known), key=len)
    return [piece, *longest_first(word[len(piece) :], merges)]


@EXERCISE.mistake(
    "stops-too-soon",
    "You stop while a later merge still fits the word. Every merge in the list gets its turn.",
)
def after_one_merge(word: str, merges: Sequence[Pair]) -> list[str]:
    return right(word, [pair for pair in merges if pair in pairwise(word)][:1])


@EXERCISE.mistake("stops-too-soon")
def until_one_does_not_fit(word: str, merges: Sequence[Pair]) -> list[str]:
    pieces = list(word)
    for pair in merges:
        if pair not in pairwise(pieces):
            break
        pieces = merge(pieces, pair)
    return pieces
