"""What users type or bring to `predict`, as examples without labels."""

from dataclasses import replace
from pathlib import PurePath

from nlplab.engine.data.language import split_pair, split_words
from nlplab.engine.data.squad import is_squad
from nlplab.engine.data.tables import Table
from nlplab.engine.data.treebank import read_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import (
    NONE_CHOSEN,
    Columns,
    columns_in,
    find_columns,
    guess_task,
    is_prose,
    names_text,
    open_table,
)
from nlplab.engine.labs.finetune.formats.conllu import is_conllu
from nlplab.engine.labs.finetune.formats.list_cells import items
from nlplab.engine.labs.finetune.formats.squad import read_squad
from nlplab.engine.labs.finetune.formats.word_columns import (
    find_word_columns,
    is_running_text,
    read_sentences,
)
from nlplab.engine.labs.finetune.formats.word_rows import word_table
from nlplab.engine.messages import _

# The form of a model's input is its task, or one of these.
CHARACTERS = "characters"  # a tagger that was trained on one character at a time
TEXT_OR_PAIR = "text or pair"  # a published classifier does not say which it was trained on
TWO_TEXTS = {"pair": _("two sentences"), "qa": _("a question and a passage")}
TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".data")


def typed_example(form: str, text: str, second: str = "") -> Example:
    if not text.strip():
        raise InputError(_("The text is empty."))
    if form in (*TWO_TEXTS, TEXT_OR_PAIR):
        first, *rest = (text.strip(), second.strip()) if second else split_pair(text)
        if first and any(rest):
            return Example(first, rest[0])
        if form == TEXT_OR_PAIR and not rest:
            return Example(first)
        needed = TWO_TEXTS.get(form, _("one text, or two"))
        raise InputError(
            _("This model needs {needed}, with || or a tab between them.", needed=needed)
        )
    if second:
        raise InputError(_("This model reads one text at a time."))
    if form == CHARACTERS:
        return Example.of_words(list("".join(text.split())))
    return Example.of_words(split_words(text)) if form == "tag" else Example(text.strip())


def file_examples(
    form: str, text: str, name: str, columns: Columns, second: str = ""
) -> list[Example | None]:
    """One for each line, table row, sentence of words in rows, or question. None: it is empty."""
    task = {CHARACTERS: "tag", TEXT_OR_PAIR: "classify"}.get(form, form)
    if task == "qa" and is_squad(text):
        return [Example(each.text, each.second) for each in read_squad(text, name)]
    if is_conllu(text) and task not in TWO_TEXTS:
        sentences = read_conllu(text, name, need_trees=False)
        return [Example.of_words(sentence.tree.words) for sentence in sentences]
    if task == "tag" and (rows := _sentences_of_rows(text, name, columns)):
        return list(rows)
    if table := _as_table(text, name, [task, "pair"] if form == TEXT_OR_PAIR else [task], columns):
        task = "pair" if form == TEXT_OR_PAIR and _holds_pairs(table) else task
        chosen = find_columns(table, task, columns_in(table, columns), labelled=False)
        cells = ([row[column] for column in chosen] for row in table.rows)
        return [_row_example(form, each, second) if all(each) else None for each in cells]
    examples: list[Example | None] = []
    for number, line in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
        try:
            examples.append(typed_example(form, line, second) if line.strip() else None)
        except InputError as error:
            raise InputError.at(name, number, str(error)) from None
    return examples


def _sentences_of_rows(text: str, name: str, columns: Columns) -> list[Example]:
    """Lines of prose can be equally long too, so without a header the rows must show sentences."""
    table = word_table(text, name, NONE_CHOSEN, sure=True)
    if table is None:
        return []
    found = find_word_columns(table, columns_in(table, columns)[0])
    tags = [] if found.tag is None else table.cells(found.tag)
    looks_tagged = not tags or len(set(tags)) < 0.7 * len(tags) or all(map(str.isupper, tags))
    if table.names or (looks_tagged and is_running_text(table, found)):
        return read_sentences(table, replace(found, tag=None))
    return []


def _holds_pairs(table: Table) -> bool:
    if not table.names and table.width == 2:
        return is_prose(table.cells(0)) and is_prose(table.cells(1))
    return guess_task(table, NONE_CHOSEN) == "pair"


def _row_example(form: str, cells: list[str], second: str) -> Example:
    text = cells[0]
    if len(cells) == 2:
        return Example(text, cells[1])
    if form in ("tag", CHARACTERS):
        if len(words := items(text)) > 1:
            return Example.of_words(words)
        text = "".join(words) or text
    return typed_example(form, text, second)


def _as_table(text: str, name: str, tasks: list[str], columns: Columns) -> Table | None:
    """Prose has commas too, so only a file's ending or a header makes it a table."""
    by_name = PurePath(name.lower().removesuffix(".gz")).suffix in TABLES
    try:
        table = open_table(text, name, columns)
    except InputError:
        if by_name and text.strip():
            raise
        return None
    if any(names_text(table, task, columns) for task in tasks):
        return table if by_name or table.width > 1 or text.lstrip()[0] in "[{" else None
    return table if by_name and table.width > 1 else None
