"""CoNLL-U: sentences with their dependency trees (universaldependencies.org/format.html).

A sentence keeps the lines it was read from, so that it can be written back with its comments
and its spacing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nlplab.engine.data.dialects import DECLARED, MALT_TAB, as_conllu
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _

SUFFIXES = (".conllu", ".conll", ".conllup", ".conllx", ".cupt")
COLUMNS = 10
EXTRA_ID = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword token (2-4) or an empty node (5.1)
TABULAR = re.compile(
    r"""^[ ]*(?:
      1(?:-[0-9]+)?(?:\t[^\t\n]*){5}                                # a first word's line
    | \#[ ]*(?:sent_id|text)[ ]*=.*\n[ ]*[01](?:-[0-9]+)?[ \t,;]     # or one under its comments
    | 1(?:[ ]+\S+){5}[ ]+[0-9_]+(?:[ ]+\S+){1,3}[ ]*\n[ ]*2(?:[ ]+\S+){5}[ ]+[0-9_]+[ ]
    | [01](?:\t[^\t\n ]+){3,}[ ]*\n[12](?:\t[^\t\n ]+){3}            # numbered rows of single words
    | 1(?:[,;][^,;\n ]+){9}[ ]*\n2[,;]                               # saved by a spreadsheet
    )""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Tree:
    """Words are numbered from 1, and head 0 is the root: word i + 1 has the head `heads[i]`.

    A sentence that nobody has parsed has words only.
    """

    words: list[str]
    tags: list[str] = field(default_factory=list)
    heads: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sentence:
    tree: Tree
    lines: list[str]
    line: int = 1  # where it starts in its file

    @classmethod
    def from_words(cls, words: list[str], text: str, number: int) -> "Sentence":
        """A typed sentence, with the comments and spacing that let tools rebuild its text."""
        text = " ".join(text.split())
        lines, position = [f"# sent_id = {number}", f"# text = {text}"], 0
        for index, word in enumerate(words, 1):
            position = text.find(word, position) + len(word)
            misc = "SpaceAfter=No" if text[position : position + 1].strip() else "_"
            lines.append("\t".join([str(index), word, *"_" * 7, misc]))
        return cls(Tree(words), lines)

    @property
    def has_heads(self) -> bool:
        return any(line[0] != "#" and line.split("\t")[6] != "_" for line in self.lines)

    def conllu(self, tree: Tree) -> str:
        """The same comments, tokens and MISC column, with no analysis but that of `tree`.

        A scorer would take any lemmas, features or enhanced graph of the input for the parser's.
        """
        lines, index = [], 0
        for line in self.lines:
            number, *cells = line.split("\t")
            if number == str(index + 1):
                word, misc = cells[0], cells[-1]
                tag, head, label = tree.tags[index], tree.heads[index], tree.labels[index]
                lines.append(f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t{misc}")
                index += 1
            elif line.startswith("#") or "-" in number:  # all else is an empty node, such as 5.1
                lines.append(line)
        return "\n".join(lines) + "\n\n"


def looks_like_conllu(text: str) -> bool:
    """Or like a relative of it, which is then read or refused, and never taken for prose."""
    return any(pattern.search(text, 0, 100_000) for pattern in (TABULAR, DECLARED, MALT_TAB))


def read_conllu(text: str, source: object, need_trees: bool = True) -> list[Sentence]:
    """Every sentence of a file. Without `need_trees`, only the words are read and checked."""
    blocks = _blocks(as_conllu(text, source))
    sentences = [_sentence(lines, at, source, need_trees) for at, lines in blocks]
    if not sentences:
        raise InputError(_("{source} holds no CoNLL-U sentence.", source=source))
    return sentences


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Runs of lines with words in them, and their line numbers. Stray comments join the next."""
    block: list[str] = []
    lines = text.split("\n")
    for number, line in enumerate([*lines, ""], 1):
        if line := line.strip():
            block.append(line)
        elif any(not each.startswith("#") for each in reversed(block)):
            yield number - len(block), block
            block = []


def _sentence(lines: list[str], start: int, source: object, need_trees: bool) -> Sentence:
    rows: list[list[str]] = []
    numbers = []
    for number, line in enumerate(lines, start):
        if line[0] == "#":
            continue
        cells = line.split("\t")
        if len(cells) != COLUMNS:
            message = _("CoNLL-U has {columns} tab-separated columns, and this line has {count}.")
            cause = message.format(columns=COLUMNS, count=len(cells))
            raise InputError.at(source, number, cause)
        if cells[0] == str(len(rows) + 1):
            if not cells[1].strip():
                raise InputError.at(source, number, _("the word itself is missing."))
            rows.append(cells)
            numbers.append(number)
        elif not EXTRA_ID.fullmatch(cells[0]):
            message = _("expected word {number}, found {found}.")
            cause = message.format(number=len(rows) + 1, found=quoted(cells[0]))
            if cells[0] == "1":
                cause += " " + _("A blank line goes between sentences.")
            raise InputError.at(source, number, cause)
    if not rows:
        raise InputError.at(source, start, _("this sentence has no words."))
    words = [row[1] for row in rows]
    if not need_trees:
        return Sentence(Tree(words), lines, start)
    heads = _heads([row[6].strip() for row in rows], numbers, source)
    tags, labels = [row[3].strip() for row in rows], [row[7].strip() for row in rows]
    return Sentence(Tree(words, tags, heads, labels), lines, start)


def _heads(cells: list[str], numbers: list[int], source: object) -> list[int]:
    for cell, number in zip(cells, numbers, strict=True):
        if not (cell.isdecimal() and len(cell) < 9 and int(cell) <= len(cells)):
            message = _("the head is {cell}; it must be a number from 0 to {count}.")
            cause = message.format(cell=quoted(cell), count=len(cells))
            raise InputError.at(source, number, cause)
    heads = [int(cell) for cell in cells]
    if heads.count(0) != 1:
        cause = _(
            "a tree has one root (head 0), and this sentence has {count}.", count=heads.count(0)
        )
        raise InputError.at(source, numbers[0], cause)
    visited_by = [-1] + [0] * len(heads)
    for word in range(1, len(heads) + 1):
        ancestor = word
        while not visited_by[ancestor]:
            visited_by[ancestor], ancestor = word, heads[ancestor - 1]
        if visited_by[ancestor] == word:
            raise InputError.at(source, numbers[ancestor - 1], _("the heads go round in a circle."))
    return heads
