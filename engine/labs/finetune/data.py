"""DATA for fine-tuning: reading its files, and which examples are for training and for scoring."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlplab.engine.data import tables
from nlplab.engine.data.sources import Source, by_split, hold_out
from nlplab.engine.data.treebank import looks_like_conllu, read_conllu
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs.finetune.demo import demo_examples
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import (
    Columns,
    guess_task,
    open_table,
    table_examples,
)
from nlplab.engine.labs.finetune.formats.list_cells import answers_of

SUFFIXES = (*tables.SUFFIXES, ".conllu", ".conll")
TAG_COLUMNS = {"": 3, "upos": 3, "xpos": 4, "deprel": 7}
HELD_OUT_ARTICLES = 0.2  # more than for sentences, as there are few

Note = Callable[[str], None]


def is_squad(text: str) -> bool:
    return bool(re.match(r"\s*[{\[]", text)) and '"qas"' in text and '"paragraphs"' in text


@dataclass
class Reader:
    source: Source
    task: str  # `auto` is settled by the first file that is read
    columns: Columns = ("", "", "")
    note: Note = lambda _: None
    # For another file than the one trained on, where the chosen columns need not exist.
    lenient: bool = False

    def training(self) -> tuple[list[Example], list[Example]]:
        """(train, dev). Test files are never opened here."""
        if self.source.synthetic:
            self.task = "classify" if self.task == "auto" else self.task
            return demo_examples(self.task, "train"), demo_examples(self.task, "dev")
        splits = self._splits()
        if "train" in splits and "dev" in splits:
            return self.read(splits["train"]), self.read(splits["dev"])
        if "train" not in splits:
            if "dev" not in splits:
                raise InputError(f"{self.source.spec} holds only test files. Name the file itself.")
            self.note(f"{self.source.name} has no train file, so it is trained on its dev data.")
        train, dev = self._hold_out(self.read(splits.get("train") or splits["dev"]))
        if dev:
            self.note(f"{len(dev):,} of {len(train) + len(dev):,} examples are held out as dev.")
        else:
            self.note("Too few examples to hold any out: dev scores are on the training ones.")
        return train, dev or train

    def scoring(self, trained_on: bool) -> tuple[dict[str, list[Example]], str]:
        """Examples for `eval`, by file, and what they are."""
        if self.source.synthetic:
            return {"": demo_examples(self.task, "test")}, "test split"
        splits = self._splits()
        split = "test" if "test" in splits else "dev" if {"train", "dev"} <= splits.keys() else ""
        files = splits[split] if split else [file for each in splits.values() for file in each]
        parts = {file.name: self.read([file]) for file in files}
        if split or not trained_on:
            return parts, f"{split} split" if split else "every example"
        held = set(self._hold_out([each for part in parts.values() for each in part])[1])
        if not held:
            return parts, "the training examples"
        return {k: [e for e in part if e in held] for k, part in parts.items()}, "held-out examples"

    def _splits(self) -> dict[str, list[Path]]:
        files = self.source.files(*SUFFIXES)
        return {"train": files} if files == [self.source.path()] else by_split(files)

    def _hold_out(self, examples: list[Example]) -> tuple[list[Example], list[Example]]:
        """Questions on one article, or one passage, stay together."""
        if self.task != "qa":
            return hold_out(examples, key=lambda example: example.text)
        sides = hold_out(examples, lambda example: example.article, HELD_OUT_ARTICLES)
        return sides if sides[1] else hold_out(examples, key=lambda example: example.second)

    def read(self, files: list[Path]) -> list[Example]:
        examples = [each for file in files for each in self._parse(self.source.read(file), file)]
        if not examples:
            raise InputError(f"{files[0]} holds no example with a label.")
        return examples

    def _parse(self, text: str, file: Path) -> list[Example]:
        def note(remark: str) -> None:
            self.note(remark.replace(str(file), file.name))

        if is_squad(text):
            self._settle("qa", file, "questions in SQuAD's format")
            examples = read_squad(text, file)
        elif ".conllu" in file.name.lower() or is_conllu(text):
            self._settle("tag", file, "CoNLL-U")
            return _read_tags(text, file, self.columns[2].lower())
        elif self.task in ("auto", "tag") and (examples := read_spaced_tags(text, self.task)):
            self.task = "tag"
        else:
            table = open_table(text, file, self.columns)
            self.task = guess_task(table, self.columns) if self.task == "auto" else self.task
            columns = columns_in(table, self.columns) if self.lenient else self.columns
            examples = table_examples(table, self.task, columns, note)
        if unanswered := sum(not example.labels for example in examples):
            note(f"{file}: skipped {unanswered:,} question(s) with no answer.")
        return [example for example in examples if example.labels]

    def _settle(self, task: str, file: Path, form: str) -> None:
        if self.task not in ("auto", task):
            raise InputError(f"{file} holds {form}, which is for --task {task}, not {self.task}.")
        self.task = task


def columns_in(table: tables.Table, columns: Columns) -> Columns:
    """Of the columns chosen for another file, those that mean something in this one."""
    names = set(map(tables.plain, table.names))
    names |= {str(number + 1) for number in range(table.width)}
    first, second, label = (name if tables.plain(name) in names else "" for name in columns)
    return first, second, label


def is_conllu(text: str) -> bool:
    """A table with an id column can look like it, but seldom has exactly ten columns."""
    first = re.search(r"(?m)^[^#\n].*", text)
    return looks_like_conllu(text) and first is not None and first[0].count("\t") == 9


def read_spaced_tags(text: str, task: str) -> list[Example]:
    """CoNLL-2003's layout: a word first on each line, its tag last, and spaces between. Else []."""
    if "\t" in text or not re.match(r"\s*(?:\S+(?: +\S+){1,3} *\n)+ *(?:\n|$)", text + "\n"):
        return []
    blocks = [[line.split() for line in b.split("\n")] for b in re.split(r"\n\s*\n", text.strip())]
    sentences = [rows for rows in blocks if rows[0][0] != "-DOCSTART-"]
    rows = [row for sentence in sentences for row in sentence]
    if len({len(row) for row in rows}) != 1 or any(re.search("[,;|].", row[-1]) for row in rows):
        return []
    if task == "auto" and not 1 < len(sentences) < len(rows):
        return []
    return [Example.of_words([r[0] for r in rows], [r[-1] for r in rows]) for rows in sentences]


def _read_tags(text: str, file: Path, column: str) -> list[Example]:
    if column not in TAG_COLUMNS:
        raise InputError(
            f"In CoNLL-U, --label-column is upos, xpos or deprel, not {quoted(column)}."
        )
    examples = []
    for sentence in read_conllu(text, file, need_trees=False):
        rows = [line.split("\t") for line in sentence.lines]
        tags = [row[TAG_COLUMNS[column]].strip() for row in rows if row[0].isdecimal()]
        examples.append(Example.of_words(sentence.tree.words, tags))
    if all(set(example.labels) == {"_"} for example in examples):
        raise InputError(f"{file} has no {column or 'upos'} tags.")
    return examples


def read_squad(text: str, source: object) -> list[Example]:
    stored: Any = tables.parse_json(text, source)
    examples, place = [], "at the top"
    try:
        for number, article in enumerate(stored if isinstance(stored, list) else stored["data"], 1):
            place = f"in article {number}"
            for paragraph in article["paragraphs"]:
                for item in paragraph["qas"]:
                    question, passage = item["question"].strip(), paragraph["context"] + ""
                    answers = answers_of(item.get("answers"))
                    title = str(article.get("title") or "")
                    examples.append(Example.of_question(question, passage, answers, title))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else "a value has a wrong type"
        raise InputError(f"{source} is not in SQuAD's format: {place}, {cause}.") from None
    return examples
