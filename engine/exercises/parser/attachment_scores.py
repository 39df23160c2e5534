"""Attachment scores: how good is a parse?

`gold` and `predicted` are lists of one length, never empty, with a pair (head,
label) for each word. Return (UAS, LAS), in per cent and not rounded:

    UAS   the words that have the right head
    LAS   the words that have the right head and the right label

As in the official Universal Dependencies scorer, every word counts, the root's
word and punctuation too. A label's subtype, from its first colon on, does not
count on either side: "nmod:poss", "nmod:tmod" and "nmod" all match.
"""

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import part_by_part
from nlplab.engine.labs.parser.scoring import LabelledHead, attachment_scores

SKELETON = '''
def attachment_scores(gold, predicted):
    """Two lists of (head, label) -> (UAS, LAS)"""
    raise NotImplementedError
'''
HINTS = [
    "Go through the two lists side by side, with two counters.",
    "LAS can never be above UAS: a right label on a wrong arc earns nothing.",
    'Compare label.split(":")[0] of both, only where the heads agree. Divide both counts by the '
    "number of words.",
]
FAMILIES = (["nmod", "nmod:poss", "nmod:tmod"], ["obj"], ["punct"], ["obl", "obl:arg:in"], ["iobj"])


def generate(dice: Dice) -> Arguments:
    words, random = dice.size(1, 9), dice.random

    def arc(word: int, root: int) -> LabelledHead:
        head = int(random.choice([other for other in range(words + 1) if other != word][1:] or [0]))
        family = FAMILIES[random.integers(len(FAMILIES))]
        return (0, "root") if word == root else (head, str(random.choice(family)))

    def guess(word: int, right: LabelledHead) -> LabelledHead:
        head, label = arc(word, int(random.integers(1, 2 * words + 1)))
        family = next((each for each in FAMILIES if right[1] in each), ["root"])
        label = str(random.choice(family)) if random.random() < 0.6 else label
        return right[0] if random.random() < 0.6 else head, label

    root = int(random.integers(1, words + 1))
    gold = [arc(word, root) for word in range(1, words + 1)]
    return {"gold": gold, "predicted": [guess(*each) for each in enumerate(gold, 1)]}


EXERCISE = Exercise(attachment_scores, generate, compare=part_by_part(UAS=(), LAS=()), tries=150)


def _matches(slip: str, gold: str, label: str) -> bool:
    gold_type, own_type = gold.partition(":")[0], label.partition(":")[0]
    ways = {
        "whole": gold == label,
        "gold cut": gold_type == label,
        "predicted cut": gold == own_type,
        "prefix": gold.startswith(label) or label.startswith(gold),
        "last colon": gold.rsplit(":", 1)[0] == label.rsplit(":", 1)[0],
        "last part": gold.split(":")[-1] == label.split(":")[-1],
    }
    return ways.get(slip, gold_type == own_type)


def _with_slip(
    slip: str, gold: list[LabelledHead], predicted: list[LabelledHead]
) -> tuple[float, float]:
    skipped = {"punct": "punct", "root": "root"}.get(slip)
    pairs = [pair for pair in zip(gold, predicted, strict=True) if pair[0][1] != skipped]
    heads = [right[0] == own[0] for right, own in pairs]
    labels = [_matches(slip, right[1], own[1]) for right, own in pairs]
    both = labels if slip == "label alone" else map(min, heads, labels)
    scale = 1 if slip == "shares" else 100
    uas = scale * sum(heads) / max(1, len(pairs))
    las = scale * sum(both) / max(1, sum(heads) if slip == "of attached" else len(pairs))
    if slip == "floored":
        return int(uas), int(las)
    return (las, uas) if slip == "swapped" else (uas, las)


EXERCISE.slips(
    _with_slip,
    {
        "label-without-head": (
            "Your LAS counts a right label even where the head is wrong, so it can be above UAS. "
            "A label belongs to an arc.",
            "label alone",
        ),
        "subtypes-count": (
            "Some labels that differ only in their subtypes do not match for you. "
            "Either side may have one, or two.",
            *("whole", "gold cut", "predicted cut", "prefix", "last colon", "last part"),
        ),
        "not-per-cent": (
            "Your scores are right, as shares of 1. Papers give them on another scale.",
            "shares",
        ),
        "words-left-out": (
            "You leave punctuation or the root's word out, as some older scorers did. "
            "The official one does not.",
            *("punct", "root"),
        ),
        "wrong-denominator": (
            "Your LAS is a share of the words whose head is right. "
            "A parser could then raise it by getting more heads wrong.",
            "of attached",
        ),
        "scores-swapped": (
            "Both numbers are right, but each is in the other's place. U is for unlabelled.",
            "swapped",
        ),
        "rounded-down": (
            "Your scores have lost their fractions. Python has two kinds of division.",
            "floored",
        ),
    },
)
