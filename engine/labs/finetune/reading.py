"""From a file to its examples: which format it has, and so the task, columns and labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from nlplab.engine.data import tables, treebank
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.json_rows import is_json, json_rows
from nlplab.engine.data.labels import label_key
from nlplab.engine.data.reader import Reader, UnlabelledError
from nlplab.engine.data.squad import is_squad
from nlplab.engine.data.tables import Table
from nlplab.engine.errors import ColumnError, InputError, quoted
from nlplab.engine.labs.finetune.demo import demo_examples
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.class_files import ClassFiles, find_class_files
from nlplab.engine.labs.finetune.formats.columns import (
    NONE_CHOSEN,
    Columns,
    columns_in,
    find_columns,
    guess_task,
    open_table,
    table_examples,
)
from nlplab.engine.labs.finetune.formats.conllu import TAG_COLUMNS, is_conllu, read_tags
from nlplab.engine.labs.finetune.formats.marked_spans import span_column, span_examples
from nlplab.engine.labs.finetune.formats.squad import read_squad
from nlplab.engine.labs.finetune.formats.word_columns import find_word_columns, read_sentences
from nlplab.engine.labs.finetune.formats.word_rows import word_table
from nlplab.engine.labs.finetune.lab import COLUMN_SETTINGS, TASKS, FinetuneSettings
from nlplab.engine.labs.finetune.labels import (
    BETWEEN_LABELS,
    CLASSES,
    MINUS_ONE,
    NONE,
    SCORES,
    SETS,
    Labelling,
    as_number,
)
from nlplab.engine.messages import N_, Phrase, _, join_or
from nlplab.engine.settings import AUTO

# Each task's name, what it counts, and the cells of an example.
DESCRIPTIONS = {
    "classify": (N_("text classification"), N_("examples"), ("text", "label")),
    "pair": (N_("pair classification"), "examples", ("text", "second text", "label")),
    "tag": (N_("tagging"), N_("sentences"), ("words", "tags")),
    "qa": (N_("question answering"), N_("questions"), ("question", "passage", "answer")),
}
REGRESSIONS = {"classify": N_("text scoring (regression)"), "pair": N_("pair scoring (regression)")}
WORD_ROW_SUFFIXES = ".iob .iob2 .bio .bioes .bmes .ner .pos .train .dev .valid .test .testa .testb"
CONLL_SPLITS = {"testa": "dev", "testb": "test"}


class FormatReader(Reader[Example]):
    """`tasks` narrows what `auto` may turn out to be."""

    suffixes = (*tables.SUFFIXES, *treebank.SUFFIXES, *WORD_ROW_SUFFIXES.split())

    def __init__(self, settings: FinetuneSettings, tasks: Sequence[str]) -> None:
        super().__init__()
        self.settings = settings
        self.tasks = tasks if settings.task == AUTO else [settings.task]  # one, after a file
        self.labelling = Labelling(settings.labels, settings.skip_label)
        self.first_names: Columns | None = None  # the columns taken from the first header
        self.class_files: ClassFiles | None = None

    @property
    def kind(self) -> str:
        return self.tasks[0]

    def demo(self, split: str) -> list[Example]:
        self._settle(self.kind, "demo")
        if self.labelling.kind == SCORES:
            raise InputError(_("The demo data has classes, not scores."))
        return demo_examples(self.kind, split)

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        may_be_plain = "classify" in self.tasks and not (
            self.first_release or self.source.published
        )
        self.class_files = found = find_class_files(files) if may_be_plain else None
        if found is None:
            return super().choose(files)
        self.any_depth = found.by_folder
        self.left_out |= found.left_out
        self.companions |= {labels: texts for texts, labels in found.label_files.items()}
        self.notes.append(found.note)
        return [*found.classes, *found.label_files]

    def read(self, file: DataFile) -> list[Example]:
        if self.class_files:
            return self._plain_texts(self.class_files, file)
        text = file.text()
        if is_squad(text):
            self._settle("qa", _("{file} holds questions in SQuAD's format", file=file))
            return self._answered(read_squad(text, file), file)
        if file.name.endswith(".conllu") or is_conllu(text):
            self._settle("tag", _("{file} holds CoNLL-U", file=file))
            column = self.settings.label_column.lower() or "upos"
            self.guess("label_column", column, list(TAG_COLUMNS))
            return read_tags(text, file, column)
        if table := self._word_table(text, file):
            self._settle("tag", str(file))
            self._pass_on_notes(table, file)
            return self._word_rows(table)
        table = open_table(text, file, self._wanted())
        if "tag" in self.tasks and (spans := span_column(table, self._wanted()[2])) is not None:
            # Offsets count the spaces that a text begins with.
            exact = Table(file, *json_rows(text, file, strip=False)) if is_json(text) else table
            return self._spans(exact, spans)
        return self._table_rows(table, file)

    def _plain_texts(self, files: ClassFiles, file: DataFile) -> list[Example]:
        self._settle("classify", str(file))
        found = files.examples(file)
        examples = [example for example in found if example.text and example.labels[0]]
        self.skipped[N_("texts that are empty or have no label")] += len(found) - len(examples)
        if file in files.label_files:
            return self._labelled(examples, file) if examples else []
        self.labelling = Labelling(CLASSES, NONE)  # a folder or file named -1 is a class too
        return examples

    def _spans(self, table: Table, column: int) -> list[Example]:
        self._settle("tag", str(table.source))
        chosen = self._columns(table)[0], "", table.column_names()[column]
        columns = find_columns(table, "classify", chosen)
        self._report_columns(table, columns)
        examples, overlapping = span_examples(table, *columns)
        self.skipped[N_("rows with no text or no label")] += len(table.rows) - len(examples)
        self.skipped[N_("entities that overlap another")] += overlapping
        return examples

    def _settle(self, task: str, what: str) -> None:
        if task not in self.tasks:
            message = _("{what}, which is for --task {task}, not {tasks}.")
            raise InputError(message.format(what=what, task=task, tasks=join_or(self.tasks)))
        self.tasks = [task]
        self.task, self.unit, self.headings = DESCRIPTIONS[task]
        self.guess("task", task, TASKS)

    def _wanted(self) -> Columns:
        return self.first_names or self.settings.columns

    def _columns(self, table: Table) -> Columns:
        """A later file, or another data set, need not have the columns that were chosen."""
        lenient = self.other_data or self.first_names
        return columns_in(table, self._wanted()) if lenient else self._wanted()

    def _report_columns(self, table: Table, chosen: Sequence[int]) -> None:
        choices = table.column_names()
        text, *second, label = (choices[column] for column in chosen)
        names = text, "".join(second), label
        for setting, name in zip(COLUMN_SETTINGS, names, strict=True):
            if name:
                self.guess(setting, name, choices)
        if table.names and not self.first_names:
            self.first_names = names

    def _pass_on_notes(self, table: Table, file: DataFile) -> None:
        self.notes += [note.replace(str(file), file.path.name) for note in table.notes]

    def _word_table(self, text: str, file: DataFile) -> Table | None:
        if "tag" not in self.tasks or self.settings.second_column:
            return None
        sure = self.kind == "tag"
        table = word_table(text, file, self._wanted(), sure)
        if table is None and (self.other_data or self.first_names) and any(self._wanted()):
            return word_table(text, file, NONE_CHOSEN, sure)
        return table

    def _word_rows(self, table: Table) -> list[Example]:
        word, _second, tag = self._columns(table)
        columns = find_word_columns(table, word, tag)
        if columns.tag is None or not any(table.cells(columns.tag)):
            raise UnlabelledError(
                _("{source} has a word in each row, but no tags.", source=table.source)
            )
        self._report_columns(table, [columns.word, columns.tag])
        self.skipped[N_("rows whose word is a space")] += table.cells(columns.word).count("")
        return read_sentences(table, columns)

    def _table_rows(self, table: Table, file: DataFile) -> list[Example]:
        columns = self._columns(table)
        guess = guess_task(table, columns) if len(self.tasks) > 1 else self.kind
        task = guess if guess in self.tasks else self.kind
        try:
            chosen = find_columns(table, task, columns, guess_label=not self.first_names)
        except ColumnError as error:
            if not (self.guesses or self.other_data):  # in the first file, the user must choose
                raise
            raise UnlabelledError(str(error)) from error
        if not any(table.cells(chosen[-1])):
            raise UnlabelledError(_("{file} has no labels.", file=file))
        self._settle(task, str(file))
        self._report_columns(table, chosen)
        self._pass_on_notes(table, file)
        examples = table_examples(table, task, chosen)
        self.skipped[N_("rows with no text or no label")] += len(table.rows) - len(examples)
        filled = (all(row[column] for column in chosen) for row in table.rows)
        self.mark(examples, list(compress(table.splits(), filled)))
        if task == "tag" or not examples:
            return examples
        if task == "qa":
            return self._answered(examples, file)
        labelled = self._labelled(examples, file)
        keys = [label_key(label) for example in labelled for label in example.labels]
        lone_first = len(keys) > 4 and keys.count(keys[0]) == 1
        if lone_first and not table.names and self.labelling.kind == CLASSES:
            message = _(
                "{path}: line {line} is read as data, and no other has its class {label}. If it is "
                "a header, choose the columns by their names."
            )
            self.notes.append(
                message.format(path=file.path.name, line=table.lines[0], label=quoted(keys[0]))
            )
        return labelled

    def _answered(self, questions: list[Example], file: DataFile) -> list[Example]:
        answered = [question for question in questions if question.labels]
        if not answered:
            raise UnlabelledError(_("{file} holds no question with an answer.", file=file))
        self.skipped[N_("questions with no answer")] += len(questions) - len(answered)
        return answered

    def _labelled(self, examples: list[Example], file: DataFile) -> list[Example]:
        cells, labelling = [example.labels[0] for example in examples], self.labelling
        for_training = self.split_of(file.path.parts) in (None, "train")
        labelling.settle(cells, self.kind == "pair", for_training)
        counts = Counter(cells)
        missing = labelling.missing(counts, self.first_release)
        if len(missing) == len(counts):
            message = _("{file} has no {kind}, only {cell}.")
            raise UnlabelledError(
                message.format(file=file, kind=_(labelling.kind), cell=quoted(cells[0]))
            )
        if labelling.kind == SCORES:
            self.task = REGRESSIONS[self.kind]
        if labelling.kind == SCORES or (len(counts) > 3 and None not in map(as_number, counts)):
            self.guess("labels", labelling.kind, (CLASSES, SCORES, SETS))
        elif labelling.kind == SETS or any(map(BETWEEN_LABELS.search, counts)):
            self.guess("labels", labelling.kind, (CLASSES, SETS))
        if labelling.kind == CLASSES and MINUS_ONE in map(label_key, counts):
            self.guess("skip_label", labelling.skip_label, (MINUS_ONE, NONE))
        for label in sorted(missing):
            rows = Phrase("rows labelled {label}, which stands for none", label=quoted(label))
            self.skipped[rows] += counts[label]
        read = {cell: (cell,) if self.first_release else labelling.read(cell) for cell in counts}
        if labelling.kind == SETS and len(counts) > len(set(read.values())) == 1:
            message = _("{file}: every text has the same labels, as in {cell}.")
            raise InputError(message.format(file=file, cell=quoted(cells[0])))
        return [
            each if read[cell] == each.labels else replace(each, labels=read[cell])
            for each, cell in zip(examples, cells, strict=True)
            if cell not in missing
        ]

    def split_of(self, names: Sequence[str]) -> str | None:
        if self.class_files and self.class_files.by_folder:  # a text's own name is any title
            return super().split_of(names[:-1])
        named = (split for word, split in CONLL_SPLITS.items() if word in names[-1].split("."))
        return next(named, None) or super().split_of(names)
