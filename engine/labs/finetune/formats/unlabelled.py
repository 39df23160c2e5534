"""What users type or bring to `predict`, as examples without labels."""

from itertools import pairwise
from pathlib import PurePath

from nlplab.engine.data.language import split_pair, split_words
from nlplab.engine.data.tables import Table
from nlplab.engine.data.treebank import read_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.data import columns_in, is_conllu, is_squad, read_squad
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import (
    Columns,
    find_columns,
    follows_a_gap,
    names_text,
    open_table,
)
from nlplab.engine.labs.finetune.formats.list_cells import items
from nlplab.engine.runs.run import list_runs

TWO_TEXTS = {"pair": "two sentences", "qa": "a question and a passage"}
TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".data")


def typed_example(task: str, text: str, second: str = "") -> Example:
    if not text.strip():
        raise InputError("The text is empty.")
    if task not in TWO_TEXTS:
        if second:
            raise InputError(f"This model reads one text at a time: its task is {task}.")
        return Example.of_words(split_words(text)) if task == "tag" else Example(text.strip())
    first, *rest = (text.strip(), second.strip()) if second else split_pair(text)
    if not (first and any(rest)):
        raise InputError(f"This model needs {TWO_TEXTS[task]}, with || or a tab between them.")
    return Example(first, rest[0])


def file_examples(
    task: str, text: str, name: str, columns: Columns, second: str = ""
) -> list[Example | None]:
    """One for each line, table row, sentence of CoNLL-U or question of SQuAD. None: it is empty."""
    if task == "qa" and is_squad(text):
        return [Example(each.text, each.second) for each in read_squad(text, name)]
    if is_conllu(text) and task not in TWO_TEXTS:
        sentences = read_conllu(text, name, need_trees=False)
        return [Example.of_words(sentence.tree.words) for sentence in sentences]
    if table := _as_table(task, text, name, columns):
        return _table_examples(task, table, columns)
    examples: list[Example | None] = []
    for number, line in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
        try:
            examples.append(typed_example(task, line, second) if line.strip() else None)
        except InputError as error:
            raise InputError.at(name, number, str(error)) from None
    return examples


def _table_examples(task: str, table: Table, columns: Columns) -> list[Example | None]:
    try:
        chosen = find_columns(table, task, columns_in(table, columns), labelled=False)
    except InputError as error:  # its advice names options that only `train` has
        advice = "Give it the training file's header, or put one text a line in a .txt file."
        raise InputError(str(error).rpartition("Choose by")[0] + advice) from None
    rows = [[row[column] for column in chosen] for row in table.rows]
    if task == "tag" and all(len(cell.split()) == 1 and items(cell) == [cell] for [cell] in rows):
        starts = [0, *(row for row in range(len(rows)) if follows_a_gap(table, row)), len(rows)]
        return [Example.of_words([word for [word] in rows[a:b]]) for a, b in pairwise(starts)]
    return [_row_example(task, cells) if all(cells) else None for cells in rows]


def _row_example(task: str, cells: list[str]) -> Example:
    if task == "tag":
        return Example.of_words(items(cells[0]) or cells)
    return Example(cells[0], "".join(cells[1:]))


def _as_table(task: str, text: str, name: str, columns: Columns) -> Table | None:
    """Prose has commas too, so only a file's ending or a header makes it a table."""
    by_name = PurePath(name.lower().removesuffix(".gz")).suffix in TABLES
    try:
        table = open_table(text, name, columns)
    except InputError:
        if by_name and text.strip():
            raise
        return None
    if names_text(table, task, columns):
        return table if by_name or table.width > 1 or text.lstrip()[0] in "[{" else None
    return table if by_name and table.width > 1 else None


def newest_finetuned() -> str | None:
    runs = [each.run for each in list_runs() if each.config and each.config.lab == "finetune"]
    return next((str(run.folder) for run in runs if run.checkpoints()), None)
