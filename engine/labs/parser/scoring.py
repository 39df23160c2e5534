"""Attachment scores, as the official Universal Dependencies scorer defines them."""

from collections.abc import Sequence

from nlplab.engine.data.sources import Source
from nlplab.engine.data.treebank import Tree
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.parser import load_parser
from nlplab.engine.labs.parser.text import script_warning
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report


def same_label(one: str, other: str) -> bool:
    """Subtypes do not count: `nmod:poss` matches `nmod`."""
    return one == other or one.partition(":")[0] == other.partition(":")[0]


def wrong_words(gold: Tree, predicted: Tree) -> list[int]:
    """The words, numbered from 1, whose head or label is wrong."""
    arcs = zip(gold.heads, predicted.heads, gold.labels, predicted.labels, strict=True)
    return [
        word
        for word, (head, guess, label, guessed_label) in enumerate(arcs, 1)
        if head != guess or not same_label(label, guessed_label)
    ]


def attachment_scores(golds: Sequence[Tree], predictions: Sequence[Tree]) -> dict[str, float]:
    """Per cent of all words, punctuation included, with the right head and label, head, tag."""
    words = labelled = attached = tagged = 0
    for gold, predicted in zip(golds, predictions, strict=True):
        words += len(gold.words)
        labelled += len(gold.words) - len(wrong_words(gold, predicted))
        attached += sum(map(int.__eq__, gold.heads, predicted.heads))
        tagged += sum(map(str.__eq__, gold.tags, predicted.tags))
    counts = {"las": labelled, "uas": attached, "upos": tagged}
    return {name: 100 * count / words for name, count in counts.items()}


def score(model: Model, source: Source | None) -> Report:
    scored, parser = scored_examples(model, source, TreeReader), load_parser(model)
    golds = scored.examples
    sentences = [gold.words for gold in golds]
    warning = script_warning(parser, model, sentences)
    scores = attachment_scores(golds, parser.parse(sentences))
    counts = {"sentences": len(golds), "words": sum(map(len, sentences))}
    return Report.of(scored, scores, counts, [warning] if warning else [])
