"""A user's table as examples: which column is which, and what its cells mean."""

from collections.abc import Callable
from itertools import chain

from nlplab.engine.data.language import HAN, is_dna
from nlplab.engine.data.tables import ROW_NUMBERS, Table, by_option, plain, read_table
from nlplab.engine.errors import quoted
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.list_cells import answers_in, items

Columns = tuple[str, str, str]  # what the user chose for the text, the second text and the label
OPTIONS = ("--text-column", "--second-column", "--label-column")

_CLASS = "label labels class category sentiment polarity target gold_label entailment_judgment y"
_CLASS += " is_duplicate 标签 类别 分类 情感"
_TEXT = "text sentence review comment content tweet message document sequence 文本 句子 评论 内容"
_FIRST = "sentence1 sentence_a premise text1 text_a question1 question s1 句子1 前提"
_SECOND = "sentence2 sentence_b hypothesis text2 text_b question2 text_pair sentence s2 句子2 假设"
# For each task and column: what it holds, and its usual names.
USUAL = {
    "qa": (
        ("the question", "question query 问题"),
        ("the passage", "context passage paragraph document text 文章 段落"),
        ("the answer", "answer answers answer_text 答案"),
    ),
    "tag": (
        ("the words", "words tokens word token form text sentence 词 词语"),
        ("", ""),
        ("the tags", "tags tag upos pos pos_tags ner ner_tags labels label 标签 词性"),
    ),
    "pair": (("the first text", _FIRST), ("the second text", _SECOND), ("the class", _CLASS)),
    "classify": (("the text", _TEXT), ("", ""), ("the class", _CLASS)),
}
NO_LABEL = ("", "-")  # SNLI and OCNLI write - where the annotators disagreed


def open_table(text: str, source: object, columns: Columns) -> Table:
    usual = (names.split() for roles in USUAL.values() for _, names in roles)
    known = set(chain(*usual)) - {"pos", "y"}  # these are labels as often as they are names
    return read_table(text, source, [*known, *columns])


def guess_task(table: Table, columns: Columns) -> str:
    names = set(map(plain, table.names))

    def has(task: str, role: int) -> bool:
        return not names.isdisjoint(map(plain, USUAL[task][role][1].split()))

    if has("qa", 0) and has("qa", 1) and (has("qa", 2) or not has("pair", 2)):
        return "qa"
    if columns[1] or (has("pair", 0) and has("pair", 1)) or _two_texts(table, columns):
        return "pair"
    return "tag" if has("tag", 0) and has("tag", 2) and not has("classify", 0) else "classify"


def _two_texts(table: Table, columns: Columns) -> bool:
    """No header, and a column of classes beside two of sentences."""
    if table.names or columns[0] or table.width != 3:
        return False
    label = _label(table, "pair", [0, 1, 2])
    others = [table.cells(column) for column in range(3) if column != label]
    return label >= 0 and all(any(" " in c or HAN.search(c) for c in cells) for cells in others)


def names_text(table: Table, task: str, columns: Columns) -> bool:
    """Whether the header has a name for the column of the text."""
    wanted = [*USUAL[task][0][1].split(), columns[0]]
    return not set(map(plain, filter(None, wanted))).isdisjoint(map(plain, table.names))


def find_columns(table: Table, task: str, columns: Columns, labelled: bool) -> list[int]:
    """The task's texts, then its label if that is wanted."""
    roles = [role for role in range(2 + labelled) if USUAL[task][role][0]]
    found = {r: table.find(OPTIONS[r], USUAL[task][r][1].split(), columns[r]) for r in roles}
    numbering = [column for column, name in enumerate(table.names) if plain(name) in ROW_NUMBERS]
    free = [column for column in range(table.width) if column not in (*found.values(), *numbering)]
    lacking = [role for role in roles if found[role] is None]
    spare = found.get(2) is None and len(free) > len(lacking) - labelled
    if spare and not table.names and (label := _label(table, task, free)) >= 0:
        found[2] = label
        free.remove(label)
    lacking = [role for role in roles if found[role] is None]
    dna = [column for column in free if is_dna(table.cells(column))]
    if lacking == [0] and len(dna) == 1:
        free = dna
    # Texts may be told by their order, but a name that we do not know could mean anything.
    if len(free) == len(lacking) and (len(free) == 1 or not table.names) and 2 not in lacking[1:]:
        found.update(zip(lacking, free, strict=True))
    for role in roles:
        if found[role] is None:
            raise table.ask(
                f"cannot tell which column holds {USUAL[task][role][0]}", by_option(OPTIONS[role])
            )
    chosen = [column for role in roles if (column := found[role]) is not None]
    if len(set(chosen)) < len(chosen):
        raise table.ask(
            "one column is chosen twice", by_option(" or ".join(OPTIONS[r] for r in roles))
        )
    return chosen


def _label(table: Table, task: str, free: list[int]) -> int:
    """Without a header: the one column of classes, or the last for tags and answers. Else -1."""
    if len(free) < 2:
        return -1
    if task in ("tag", "qa"):
        return free[-1] if table.width == 2 + (task == "qa") else -1
    rows = len(table.rows)
    few = [c for c in free if len(set(table.cells(c))) <= max(2, min(rows // 2, 1000))]
    short = [c for c in few if all(len(cell.split()) <= 2 for cell in table.cells(c))]
    return next((each[0] for each in (few, short) if len(each) == 1), -1)


def table_examples(
    table: Table, task: str, columns: Columns, note: Callable[[str], None]
) -> list[Example]:
    """Labelled examples. Rows with an empty cell are skipped and counted."""
    chosen = find_columns(table, task, columns, labelled=True)
    rows = [(n, [row[column] for column in chosen]) for n, row in enumerate(table.rows)]
    unlabelled = NO_LABEL if task in ("classify", "pair") else ("",)
    if {cells[-1] for _, cells in rows} >= {"+", "-"}:
        unlabelled = ("",)
    kept = [(n, cells) for n, cells in rows if all(cells) and cells[-1] not in unlabelled]
    for remark in table.notes:
        note(remark)
    if len(kept) < len(rows):
        first = min({n for n, _ in rows} - {n for n, _ in kept})
        note(
            f"{table.source}: skipped {len(rows) - len(kept):,} row(s) with no text or no label, "
            f"the first at line {table.lines[first]:,}."
        )
    if task == "tag":
        return _tagged(table, kept)
    labels = [cells[-1].casefold() for _, cells in kept]
    if task != "qa" and not table.names and len(labels) > 4 and labels.count(labels[0]) == 1:
        note(
            f"{table.source}: line {table.lines[kept[0][0]]} is read as data, and no other has its "
            f"class {quoted(kept[0][1][-1])}. If it is a header, choose the columns by their names."
        )
    if task == "qa":
        offsets = table.find(OPTIONS[2], ("answer_start", "start"))
        hints = ["" if offsets is None else row[offsets] for row in table.rows]
        return [
            Example.of_question(question, passage, answers_in(answer, hints[n]))
            for n, (question, passage, answer) in kept
        ]
    return [Example(c[0], c[1] if task == "pair" else "", (c[-1],)) for _, c in kept]


def follows_a_gap(table: Table, row: int) -> bool:
    return row > 0 and table.lines[row] > table.lines[row - 1] + 1


def _tagged(table: Table, rows: list[tuple[int, list[str]]]) -> list[Example]:
    """A sentence in each row; or a word in each row, and an empty line after a sentence."""
    sentences: list[tuple[int, list[str], list[str]]] = []
    if all(len(tags.split()) == 1 and tags[0] != "[" for _, (_, tags) in rows):
        for n, (word, tag) in rows:
            if not sentences or follows_a_gap(table, n):
                sentences.append((n, [], []))
            sentences[-1][1].append(word)
            sentences[-1][2].append(tag)
    else:
        sentences = [(n, items(words), items(tags)) for n, (words, tags) in rows]
    for n, words, tags in sentences:
        if len(words) != len(tags) or not "".join(words).strip():
            raise table.error(n, f"there are {len(words)} words and {len(tags)} tags.")
    return [Example.of_words(words, tags) for _, words, tags in sentences]
