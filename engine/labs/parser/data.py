"""The treebank as the parser takes it."""

from nlplab.engine.data.treebank import Tree
from nlplab.engine.data.trees import TreebankReader
from nlplab.engine.errors import InputError
from nlplab.engine.labs.parser.lab import MAX_WORDS


class TreeReader(TreebankReader):
    def review(self, train: list[Tree]) -> None:
        too_long = sum(len(tree.words) > MAX_WORDS for tree in train)
        if too_long == len(train):
            raise InputError(f"Every sentence of {self.source.name} has over {MAX_WORDS:,} words.")
        self.skipped[f"training sentences of over {MAX_WORDS:,} words"] = too_long
        if all(tag == "_" for tree in train for tag in tree.tags):
            self.warnings.append("The UPOS column is empty, so its score of 100 means nothing.")
        if all(label == "_" for tree in train for label in tree.labels):
            self.warnings.append("The DEPREL column is empty, so LAS is only UAS.")
