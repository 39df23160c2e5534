"""How the intake reads a treebank."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from nlplab.engine.data.cache import cached_rows
from nlplab.engine.data.demo import demo_treebank
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.reader import Reader, UnlabelledError, text_key
from nlplab.engine.data.treebank import SUFFIXES, Tree, read_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, _


class TreebankReader(Reader[Tree]):
    task = N_("dependency parsing")
    unit = N_("sentences")
    headings = ("words", "tags", "heads", "relations")
    suffixes = SUFFIXES

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        return super().choose(files) or [f for f in files if f.name.endswith((".txt", ".tsv"))]

    def read(self, file: DataFile) -> list[Tree]:
        rows = cached_rows(_columns, file)
        return list(map(Tree, rows[0::4], rows[1::4], rows[2::4], rows[3::4]))

    def demo(self, split: str) -> list[Tree]:
        return demo_treebank(split)

    def key(self, example: Tree) -> str:
        return text_key("".join(example.words))

    def first_key(self, example: Tree) -> str:
        return " ".join(example.words)

    def content(self, example: Tree) -> tuple[str, ...]:
        heads = map(str, example.heads)
        return tuple(map(" ".join, (example.words, example.tags, heads, example.labels)))


def _columns(file: DataFile) -> Iterable[list[Any]]:
    """Each tree's words, tags, heads and labels."""
    text = file.text()
    try:
        return chain.from_iterable(vars(each.tree).values() for each in read_conllu(text, file))
    except InputError:
        if any(each.has_heads for each in read_conllu(text, file, need_trees=False)):
            raise
    raise UnlabelledError(_("{file} has words but no trees: its HEAD column is empty.", file=file))
