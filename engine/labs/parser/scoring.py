"""Attachment scores, as the official Universal Dependencies scorer defines them."""

from collections.abc import Sequence

from nlplab.engine.data.sources import Source
from nlplab.engine.data.treebank import Tree
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.text import script_warning
from nlplab.engine.models import open_model
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report
from nlplab.engine.versions import Replaceable

LabelledHead = tuple[int, str]  # a word's head, and the label of the arc from it


@Replaceable
def attachment_scores(
    gold: Sequence[LabelledHead], predicted: Sequence[LabelledHead]
) -> tuple[float, float]:
    """(UAS, LAS): per cent of the words with the right head, and with the right label too.

    Punctuation counts, and subtypes do not: `nmod:poss` matches `nmod`.
    """
    attached = labelled = 0
    for (gold_head, gold_label), (head, label) in zip(gold, predicted, strict=True):
        if head == gold_head:
            attached += 1
            labelled += label.partition(":")[0] == gold_label.partition(":")[0]
    return 100 * attached / len(gold), 100 * labelled / len(gold)


def wrong_words(gold: Tree, predicted: Tree) -> list[int]:
    """The words, numbered from 1, whose head or label is wrong."""
    pairs = enumerate(zip(_arcs([gold]), _arcs([predicted]), strict=True), 1)
    return [word for word, (right, ours) in pairs if not attachment_scores([right], [ours])[1]]


def tree_scores(golds: Sequence[Tree], predictions: Sequence[Tree]) -> dict[str, float]:
    uas, las = attachment_scores(_arcs(golds), _arcs(predictions))
    pairs = zip(golds, predictions, strict=True)
    tagged = [a == b for gold, ours in pairs for a, b in zip(gold.tags, ours.tags, strict=True)]
    return {"las": las, "uas": uas, "upos": 100 * sum(tagged) / len(tagged)}


def _arcs(trees: Sequence[Tree]) -> list[LabelledHead]:
    return [arc for tree in trees for arc in zip(tree.heads, tree.labels, strict=True)]


def score(model: Model, source: Source | None) -> Report:
    scored, parser = scored_examples(model, source, TreeReader), open_model(model, Parser)
    golds = scored.examples
    sentences = [gold.words for gold in golds]
    warning = script_warning(parser, model, sentences)
    scores = tree_scores(golds, parser.parse(sentences))
    counts = {"sentences": len(golds), "words": sum(map(len, sentences))}
    return Report.of(scored, scores, counts, [warning] if warning else [])
