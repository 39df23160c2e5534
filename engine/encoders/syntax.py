"""Do attention heads learn dependency syntax? (Clark et al. 2019)

Each head answers "which word is my head?" with the other word that it attends to most. The
baseline answers with a neighbour.
"""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from nlplab.engine.data.batching import by_length, spread
from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.pieces import Span
from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.data.treebank import Tree
from nlplab.engine.data.trees import TreebankReader
from nlplab.engine.encoders.opening import Opened, open_fresh
from nlplab.engine.encoders.wiring import wiring_notes
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Floats
from nlplab.engine.inspect.results import HeadScores, Relation
from nlplab.engine.messages import _
from nlplab.engine.nn.encoder import Batch
from nlplab.engine.training.trainer import Probing

MIN_TO_HALVE = 20  # sentences
OPERATIONS = 2e12  # that a measurement may take: about half a minute on a CPU


def usual_treebank(chinese: bool) -> Source:
    name = "ud-chinese-gsdsimp" if chinese else "ud-english-ewt"
    return Source(name if catalogue()[name].find() else DEMO)


def is_treebank(data: Source) -> bool:
    path = data.path() if len(data.parts()) == 1 else None
    names = [] if path is None else path.iterdir() if path.is_dir() else [path]
    return any(".conll" in each.name.lower() for each in names)


def gold_trees(source: Source) -> list[Tree]:
    intake = Intake(source, TreebankReader())
    return (
        intake.read("test")
        or intake.read("dev")
        or intake.require(next(iter(intake.layout.splits)))
    )


@torch.no_grad()
def score_heads(
    opened: Opened,
    trees: Sequence[Tree],
    operations: float = OPERATIONS,
    chosen: Sequence[Relation] = (),
) -> HeadScores:
    """On as many of `trees` as fit in `operations`. Roots have no head, and are left out.

    Each relation gets its best head and its usual distance, unless those are `chosen` already.
    """
    pieces, shape = opened.pieces, opened.encoder.shape
    cost = 1.3 * shape.token_cost * sum(len(tree.words) + 2 for tree in trees) / len(trees)
    sample = spread(trees, max(10, int(operations / cost)))
    texts = [" ".join(tree.words) for tree in sample]
    usable = [
        (tree, pieces.layout.row(split.ids), split.spans)
        for tree, split in zip(sample, pieces.split(texts), strict=True)
        if len(tree.words) > 1 and 0 < len(split.ids) <= pieces.layout.room(shape.max_tokens, False)
    ]
    if not usable:
        raise InputError(_("No sentence has two words or more and fits in the model."))
    hits, offsets, labels = [], [], []
    for members in by_length([len(row.ids) for _tree, row, _spans in usable], 512):
        weights = opened.encoder.inspect(Batch.of([usable[member][1] for member in members]))[1]
        for at, member in enumerate(members):
            tree, _row, spans = usable[member]
            text = slice(len(pieces.layout.before), len(pieces.layout.before) + len(spans))
            guesses = _favourites(weights[:, at, :, text, text].numpy(), tree.words, spans)
            heads = np.array(tree.heads) - 1
            hits.append((guesses == heads)[..., heads >= 0])
            offsets += (heads - np.arange(len(heads)))[heads >= 0].tolist()
            arcs = zip(tree.labels, tree.heads, strict=True)
            labels += [label.partition(":")[0] for label, head in arcs if head]

    right, distance, kinds = np.concatenate(hits, -1), np.array(offsets), np.array(labels)
    relations = []
    for label, count in Counter(labels).most_common():
        shares = 100 * right[..., kinds == label].mean(-1)
        layer, head = divmod(int(shares.argmax()), shares.shape[1])
        apart = Counter(distance[kinds == label].tolist())
        offset = apart.most_common(1)[0][0]
        if chosen:
            own = next((each for each in chosen if each.label == label), chosen[0])
            layer, head, offset = own.layer, own.head, own.offset
        found, usual = float(shares[layer, head]), 100 * apart[offset] / count
        relations.append(Relation(label, count, layer, head, found, offset, usual))
    notes = wiring_notes(opened.encoder) + pieces.misfit(texts)
    if len(usable) < len(trees):
        if len(sample) < len(trees):
            message = _(
                "Scored {count:,} of {total:,} sentences: none of one word or too long, and a "
                "sample to save time."
            )
        else:
            message = _("Scored {count:,} of {total:,} sentences: none of one word or too long.")
        notes.append(message.format(count=len(usable), total=len(trees)))
    previous, following = (float(100 * (distance == side).mean()) for side in (-1, 1))
    uas = 100 * right.mean(-1)
    return HeadScores(uas, previous, following, relations, len(usable), len(labels), notes)


def _favourites(weights: Floats, words: Sequence[str], spans: Sequence[Span]) -> Floats:
    """From (layers, heads, pieces, pieces): the other word that each word attends to most."""
    ends = np.cumsum([len(word) + 1 for word in words])
    word_of = np.searchsorted(ends, [end - 1 for _, end in spans], side="right")
    member = (np.arange(len(words))[:, None] == word_of).astype(np.float32)
    return np.asarray((member @ weights @ member.T - 1e3 * np.eye(len(words))).argmax(-1))


def held_out_scores(
    opened: Opened, trees: Sequence[Tree], seed: int = 0, operations: float = OPERATIONS
) -> tuple[dict[str, float], HeadScores]:
    """The best single head, and the best for each relation, beside their baselines.

    Among many heads one is lucky, so all is chosen on half the sentences and scored on the rest.
    """
    shuffled = random.Random(seed).sample(list(trees), len(trees))
    halves = (shuffled[::2], shuffled[1::2]) if len(trees) >= MIN_TO_HALVE else (trees, trees)
    chosen = score_heads(opened, halves[0], operations / 2)
    scored = score_heads(opened, halves[1], operations / 2, chosen.relations)
    weights = [relation.count for relation in scored.relations]
    by_relation = [(relation.accuracy, relation.baseline) for relation in scored.relations]
    best, usual = np.average(by_relation, 0, weights).tolist()
    scores = {
        "uas": float(scored.uas.flat[chosen.uas.argmax()]),
        "baseline_uas": scored.previous if chosen.previous > chosen.following else scored.following,
        "relation_uas": best,
        "baseline_relation_uas": usual,
    }
    return scores, scored


def probe(probing: Probing) -> dict[str, float]:
    """The seed decides the two halves."""
    trees = gold_trees(probing.source or Source())
    operations = float(probing.options.get("operations", OPERATIONS))
    return held_out_scores(open_fresh(probing.model), trees, probing.seed, operations)[0]
