"""A treebank's columns as tags."""

import re

from nlplab.engine.data.dialects import DECLARED
from nlplab.engine.data.reader import UnlabelledError
from nlplab.engine.data.treebank import looks_like_conllu, read_conllu
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.messages import _

TAG_COLUMNS = {"upos": 3, "xpos": 4, "deprel": 7}


def is_conllu(text: str) -> bool:
    """A table with an id column can look like it, but seldom has exactly ten columns."""
    if declared := DECLARED.search(text, 0, 10_000):
        return "UPOS" in declared[1].upper()
    first = re.search(r"(?m)^[^#\n].*", text)
    return looks_like_conllu(text) and first is not None and first[0].count("\t") == 9


def read_tags(text: str, source: object, column: str) -> list[Example]:
    if column not in TAG_COLUMNS:
        message = _("In CoNLL-U, --label-column is upos, xpos or deprel, not {column}.")
        raise InputError(message.format(column=quoted(column)))
    examples = []
    for sentence in read_conllu(text, source, need_trees=False):
        rows = [line.split("\t") for line in sentence.lines]
        tags = [row[TAG_COLUMNS[column]].strip() for row in rows if row[0].isdecimal()]
        examples.append(Example.of_words(sentence.tree.words, tags))
    if all(set(example.labels) == {"_"} for example in examples):
        raise UnlabelledError(_("{source} has no {column} tags.", source=source, column=column))
    return examples
