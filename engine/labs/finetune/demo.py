"""Synthetic examples for the four tasks, from the demo grammar's words."""

import random
from functools import cache

from nlplab.engine.data.demo import demo_split, lexicon
from nlplab.engine.labs.finetune.examples import Example

SIZES = {"test": 200, "dev": 200, "train": 3000}
OPINIONS = {
    "positive": "good great wonderful charming delightful excellent lovely superb enjoyable fine",
    "negative": "bad awful terrible boring dull dreadful poor tedious disappointing weak",
}
TOPICS = "film book meal hotel story music show trip game service acting ending"
REVIEWS = (
    "The {topic} was {opinion}.",
    "I thought the {topic} was {opinion}.",
    "{name} said that this {topic} is {opinion}.",
    "The {other} was {contrast}, but the {topic} was {opinion}.",
)


def demo_examples(task: str, split: str) -> list[Example]:
    """No example is in two splits."""
    if task == "tag":
        trees = [sentence.english for sentence in demo_split(split)]
        return [Example.of_words(tree.words, tree.tags) for tree in trees]
    start = sum(list(SIZES.values())[: list(SIZES).index(split)])
    return _generate(task)[start : start + SIZES[split]]


@cache
def _generate(task: str) -> list[Example]:
    make = {"classify": _review, "pair": _inference, "qa": _question}[task]
    dice = random.Random(0)
    examples: dict[Example, None] = {}
    while len(examples) < sum(SIZES.values()):
        examples[make(dice)] = None
    return list(examples)


def _word(dice: random.Random, kind: str) -> str:
    return dice.choice(lexicon()[kind])[0][0]


def _review(dice: random.Random) -> Example:
    """`not` turns an opinion round, and after `but` comes the one that counts."""
    label, opposite = dice.sample(list(OPINIONS), 2)
    denied = dice.random() < 0.25
    opinion = dice.choice(OPINIONS[opposite if denied else label].split())
    topic, other = dice.sample(TOPICS.split(), 2)
    text = dice.choice(REVIEWS).format(
        topic=topic,
        other=other,
        name=_word(dice, "names"),
        opinion=("not " if denied else "") + dice.choice(["", "very ", "really "]) + opinion,
        contrast=dice.choice(OPINIONS[opposite].split()),
    )
    return Example(text, labels=(label,))


def _event(dice: random.Random) -> tuple[str, list[str], str, str]:
    verb = dice.choice(lexicon()["having_verbs"])[0]
    return _word(dice, "names"), verb, _word(dice, "things"), _word(dice, "places")


def _inference(dice: random.Random) -> Example:
    name, (verb, past, _), thing, place = _event(dice)
    where, when = f" in the {place}", " yesterday"
    known, unknown = dice.sample([where, when], 2)
    seconds = {
        "entailment": f"{name} {past} the {thing}{dice.choice(['', known])}.",
        "neutral": f"{name} {past} the {thing}{unknown}.",
        "contradiction": f"{name} did not {verb} the {thing}{dice.choice(['', known])}.",
    }
    label = dice.choice(list(seconds))
    return Example(f"{name} {past} the {thing}{known}.", seconds[label], (label,))


def _question(dice: random.Random) -> Example:
    name, (verb, past, _), thing, place = _event(dice)
    sentences = [f"{name} {past} the {thing} in the {place}."]
    for _ in range(2):
        quality = _word(dice, "animals_qualities")
        sentences.append(f"The {_word(dice, 'animals')} was {quality}.")
    dice.shuffle(sentences)
    question, answer = dice.choice(
        [
            (f"Who {past} the {thing}?", name),
            (f"What did {name} {verb}?", f"the {thing}"),
            (f"Where did {name} {verb} the {thing}?", f"in the {place}"),
        ]
    )
    return Example.of_question(question, " ".join(sentences), [(answer, 0)])
