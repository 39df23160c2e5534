"""A trained parser: lists of words in, trees out."""

from collections.abc import Sequence

import numpy as np

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.data.batching import by_length
from nlplab.engine.data.treebank import Tree
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import KnowsWords
from nlplab.engine.labs.parser.arc_standard import transition
from nlplab.engine.labs.parser.batched_moves import greedy_heads
from nlplab.engine.labs.parser.lab import ParserSettings
from nlplab.engine.labs.parser.numpy_network import NumpyNetwork
from nlplab.engine.labs.parser.trace import trace
from nlplab.engine.labs.parser.vocabulary import Vocabulary
from nlplab.engine.messages import _
from nlplab.engine.runs.models import Model

BATCH_TOKENS = 3000  # enough to keep the matrix products busy, few enough to stay in the cache


class Parser(KnowsWords):
    def __init__(self, weights: Arrays, vocabulary: Vocabulary, settings: ParserSettings) -> None:
        self.vocabulary, self.system = vocabulary, settings.transitions
        self.network = NumpyNetwork(weights, vocabulary, settings)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """A tree for each list of words, in the same order."""
        if not all(sentences):
            raise InputError(_("A sentence needs at least one word."))
        if transition.is_replaced:
            return [trace(self, words).tree for words in sentences]
        return self._parse_in_batches(sentences)

    def unfamiliar(self, text: str) -> list[str]:
        from nlplab.engine.labs.parser.text import words_for

        words = dict.fromkeys(words_for(self, text))
        return [word for word in words if word.isalpha() and not self.vocabulary.knows(word)]

    def _parse_in_batches(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        encoded = self.vocabulary.encode(sentences)
        embedded = self.network.embed(encoded.features)
        trees: dict[int, Tree] = {}
        for batch in by_length(encoded.sizes.tolist(), BATCH_TOKENS):
            members = batch[::-1]  # longest first: those still going are then always a prefix
            lengths = encoded.sizes[members] - 2
            reading = self.network.read(embedded, encoded.padded(members), lengths)
            heads = greedy_heads(self.network, reading, lengths)
            rows, words = np.arange(len(heads))[:, None], np.arange(heads.shape[1])
            labels = self.network.label_scores(reading, rows, heads, words).argmax(-1)
            columns = (
                np.array(self.vocabulary.tags, object)[reading.tags].tolist(),
                heads.tolist(),
                np.array(self.vocabulary.labels, object)[labels].tolist(),
            )
            for index, *row in zip(members.tolist(), *columns, strict=True):
                end = len(sentences[index]) + 1
                trees[index] = Tree(list(sentences[index]), *(cells[1:end] for cells in row))
        return [trees[index] for index in range(len(sentences))]


def load_parser(model: Model) -> Parser:
    checkpoint, settings = model.load(), model.settings(ParserSettings)
    try:
        return Parser(checkpoint.weights, Vocabulary(**checkpoint.meta), settings)
    except (KeyError, TypeError, ValueError):
        raise InputError(
            _("{model} is damaged: it does not hold a parser's weights.", model=model.label)
        ) from None
