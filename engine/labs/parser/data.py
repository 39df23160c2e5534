"""The treebank as the parser takes it."""

from collections.abc import Callable, Collection

from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.treebank import Tree
from nlplab.engine.data.trees import TreebankReader
from nlplab.engine.errors import InputError
from nlplab.engine.labs.parser import pud
from nlplab.engine.labs.parser.lab import MAX_WORDS
from nlplab.engine.messages import Phrase, _

WORDS_ONLY = ".iob2"  # Universal NER: a treebank's words, without its trees


class TreeReader(TreebankReader):
    """Joined with others, a data set is there to be learnt from, so one with no train file gives
    its dev file or else its test file. One may also be only words, with no trees."""

    joins_data_sets = True

    @property
    def is_joined(self) -> bool:
        return len(self.source.parts()) > 1

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        if not self.is_joined:
            return super().choose(files)
        chosen = super().choose(files) or [f for f in files if f.name.endswith(WORDS_ONLY)]
        splits = {self.split_of([file.name]): file for file in chosen}
        if "train" not in splits and (spare := splits.get("dev") or splits.get("test")):
            self.placed[spare] = "train"
            self.notes.append(
                _("{file} is trained on, since its data set has no train file.", file=spare.name)
            )
        return chosen

    def read(self, file: DataFile) -> list[Tree]:
        if self.is_joined and file.name.endswith(WORDS_ONLY):
            return _words_only(file.text())
        trees = super().read(file)
        if self.is_joined and file.name == pud.FILE:
            self.notes.append(_("Chinese PUD's labels are changed to those of GSD."))
            return list(map(pud.in_gsd_conventions, trees))
        return trees

    def divide(
        self, examples: list[Tree], given: Collection[str], key: Callable[[Tree], str]
    ) -> dict[str, list[Tree]]:
        """Only trees are held out, and a sentence that has a tree is not also kept without one."""
        trees = [each for each in examples if each.heads]
        if len(trees) == len(examples):
            return super().divide(examples, given, key)
        if not trees:
            raise InputError(_("{source} has words but no trees.", source=self.source.name))
        parsed, splits = set(map(self.key, trees)), super().divide(trees, given, key)
        unparsed = [each for each in examples if self.key(each) not in parsed]
        return splits | {"train": splits["train"] + unparsed}

    def review(self, train: list[Tree]) -> None:
        too_long = sum(len(tree.words) > MAX_WORDS for tree in train)
        if too_long == len(train):
            message = _("Every sentence of {source} has over {limit:,} words.")
            raise InputError(message.format(source=self.source.name, limit=MAX_WORDS))
        self.skipped[Phrase("training sentences of over {limit:,} words", limit=MAX_WORDS)] = (
            too_long
        )
        if all(tag == "_" for tree in train for tag in tree.tags):
            self.warnings.append(_("The UPOS column is empty, so its score of 100 means nothing."))
        if all(label == "_" for tree in train for label in tree.labels):
            self.warnings.append(_("The DEPREL column is empty, so LAS is only UAS."))


def _words_only(text: str) -> list[Tree]:
    """A word a row, in the second column, and a blank line after each sentence."""
    blocks = ([row.split("\t") for row in block.split("\n")] for block in text.split("\n\n"))
    sentences = ([row[1] for row in rows if row[0].isdecimal() and row[1:]] for rows in blocks)
    return [Tree(words) for words in sentences if words]
