"""One sentence, move by move, and the dev sentences that a parser gets most wrong.

The app's first tree waits for this file, so scoring and the intake load only when wanted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.data.treebank import Tree
from nlplab.engine.errors import InputError
from nlplab.engine.labs.parser.lab import MAX_WORDS
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.text import script_warning, words_for
from nlplab.engine.labs.parser.trace import Mistake, Trace, first_mistake, trace
from nlplab.engine.labs.parser.transitions import Move
from nlplab.engine.messages import _
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model

BROWSED = 2000  # dev sentences that are searched for the worst


@dataclass(frozen=True)
class Ranked:
    trees: list[Tree]  # gold ones, those with most wrong arcs first
    source: Source


@dataclass(frozen=True)
class Parse:
    trace: Trace
    gold: Tree | None
    mistake: Mistake | None
    warning: str | None
    among: Ranked | None = None  # the list that the gold tree is from

    def differences(self, other: Tree) -> list[int]:
        """The words, from 1, that have another head or label there."""
        from nlplab.engine.labs.parser.scoring import wrong_words

        return wrong_words(other, self.trace.tree)


def parse(model: Model, sentence: str | Tree, opening: Sequence[Move] = ()) -> Parse:
    """The model goes on from the `opening` moves. A tree is taken as gold."""
    parser = open_model(model, Parser)
    gold = sentence if isinstance(sentence, Tree) else None
    words = sentence.words if isinstance(sentence, Tree) else words_for(parser, sentence)
    if not 0 < len(words) <= MAX_WORDS:
        message = _("A sentence has 1 to {limit:,} words; this has {count:,}.")
        raise InputError(message.format(limit=MAX_WORDS, count=len(words)))
    played = trace(parser, words, opening)
    mistake = first_mistake(played, gold) if gold else None
    return Parse(played, gold, mistake, script_warning(parser, model, [words]))


@lru_cache(maxsize=32)
def worst_sentences(model: Model, opened: Source | None) -> Ranked:
    """Of a treebank that was `opened`, or else of the model's own."""
    from nlplab.engine.labs.parser.data import TreeReader
    from nlplab.engine.labs.parser.scoring import wrong_words
    from nlplab.engine.runs.data import scored_examples

    source, elsewhere = opened or model.run.config().source, None
    try:
        source.check()
    except InputError:  # a starter's treebank need not be on this machine
        source = elsewhere = Source(DEMO)
    golds = scored_examples(model, opened or elsewhere, TreeReader, test=bool(opened)).examples
    golds = [gold for gold in golds if len(gold.words) <= MAX_WORDS][:BROWSED]
    if not golds:
        message = _("{source} has no sentence of up to {limit:,} words.")
        raise InputError(message.format(source=source.label, limit=MAX_WORDS))
    trees = open_model(model, Parser).parse([gold.words for gold in golds])
    errors = [len(wrong_words(gold, tree)) for gold, tree in zip(golds, trees, strict=True)]
    # The share that is wrong, damped: or one-word blunders would fill the top of the list.
    order = sorted(range(len(golds)), key=lambda i: -errors[i] / (len(golds[i].words) + 10))
    return Ranked([golds[index] for index in order], source)
