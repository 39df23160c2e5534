"""A user's table as examples: which column is which, and what its cells mean."""

import re
from itertools import chain, permutations

from nlplab.engine.data.language import HAN, is_dna
from nlplab.engine.data.tables import ROW_NUMBERS, Table, by_option, plain, read_table
from nlplab.engine.labs.finetune.entities import are_entity_tags
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.labelled_lines import labelled_lines
from nlplab.engine.labs.finetune.formats.list_cells import answers_in, items
from nlplab.engine.labs.finetune.labels import are_scores
from nlplab.engine.messages import _, join_or, pgettext

Columns = tuple[str, str, str]  # what the user chose for the text, the second text and the label
NONE_CHOSEN = ("", "", "")
UNLABELLED_ADVICE = _("Give it the training file's header, or put one text a line in a .txt file.")
OPTIONS = ("--text-column", "--second-column", "--label-column")

_CLASS = "label labels class category sentiment polarity target gold_label entailment_judgment y"
_CLASS += " is_duplicate annotation 标签 类别 分类 情感"
_TEXT = "text sentence review comment content tweet message document sequence phrase comment_text"
_TEXT += " question_text 文本 句子 评论 内容"
_FIRST = "sentence1 sentence_a premise text1 text_a question1 question s1 句子1 前提"
_SECOND = "sentence2 sentence_b hypothesis text2 text_b question2 text_pair sentence s2 句子2 假设"
# For each task and column: what it holds, and its usual names.
USUAL = {
    "qa": (
        (_("the question"), "question query 问题"),
        (_("the passage"), "context passage paragraph document text 文章 段落"),
        (_("the answer"), "answer answers answer_text 答案"),
    ),
    "tag": (
        (_("the words"), "words tokens word token form text sentence 词 词语"),
        ("", ""),
        (_("the tags"), "tags tag upos pos pos_tags ner ner_tags labels label 标签 词性"),
    ),
    "pair": (
        (_("the first text"), _FIRST),
        (_("the second text"), _SECOND),
        (_("the class"), _CLASS),
    ),
    "classify": ((pgettext("column", "the text"), _TEXT), ("", ""), (_("the class"), _CLASS)),
}
# The label, where no column has one of its usual names.
SCORE_NAMES = "score similarity similarity_score relatedness_score rating stars 评分 分数 相似度"
LABEL_NAMES = {plain(name) for name in f"{_CLASS} {USUAL['tag'][2][1]}".split()}
ID_NAME = re.compile(r".*([a-z](Id|ID)|[_ ](?i:id))")  # PhraseId, textID, tweet_id


def open_table(text: str, source: object, columns: Columns) -> Table:
    usual = (names.split() for roles in USUAL.values() for _, names in roles)
    known = set(chain(*usual)) - {"pos", "y"}  # these are labels as often as they are names
    return labelled_lines(text, source) or read_table(text, source, [*known, *columns])


def guess_task(table: Table, columns: Columns) -> str:
    names, width = set(map(plain, table.names)), min(table.width, 20)

    def has(task: str, role: int) -> bool:
        return not names.isdisjoint(map(plain, USUAL[task][role][1].split()))

    if has("qa", 0) and has("qa", 1) and (has("qa", 2) or not has("pair", 2)):
        return "qa"
    if columns[1] or (has("pair", 0) and has("pair", 1)) or _two_texts(table, columns):
        return "pair"
    if table.width > 1 and any(_lists_entity_tags(table.cells(c)[:50]) for c in range(table.width)):
        return "tag"
    if any(_lists_a_tag_a_word(table.rows[:50], *each) for each in permutations(range(width), 2)):
        return "tag"
    named = has("tag", 0) and has("tag", 2) and not has("classify", 0)
    several = any(len(items(cell)) > 1 for row in table.rows[:50] for cell in row if cell)
    return "tag" if named and several else "classify"


def _lists_entity_tags(cells: list[str]) -> bool:
    tags = [tag for cell in cells if cell for tag in items(cell)]
    return len(tags) > len(cells) and "O" in tags and are_entity_tags(set(tags))


def _lists_a_tag_a_word(rows: list[list[str]], words: int, tags: int) -> bool:
    """Such a list repeats itself, as a text's several labels do not."""
    if not all(row[words] and row[tags].startswith("[") for row in rows):
        return False
    pairs = [(items(row[words]), items(row[tags])) for row in rows]
    repeats = any(len(set(each)) < len(each) for _, each in pairs)
    return repeats and all(len(one) == len(other) for one, other in pairs)


def is_prose(cells: list[str]) -> bool:
    """English sentences have spaces, and Chinese ones are long. So are a few words."""
    return sum(" " in cell or len(HAN.findall(cell)) > 4 for cell in cells) > 0.4 * len(cells)


def _two_texts(table: Table, columns: Columns) -> bool:
    """No header, and a column of labels beside two of sentences."""
    if table.names or columns[0] or table.width != 3:
        return False
    label = _label(table, "pair", [0, 1, 2])
    others = [table.cells(column) for column in range(3) if column != label]
    return label >= 0 and all(any(" " in c or HAN.search(c) for c in cells) for cells in others)


def names_text(table: Table, task: str, columns: Columns) -> bool:
    """Whether the header has a name for the column of the text."""
    wanted = [*USUAL[task][0][1].split(), columns[0]]
    return not set(map(plain, filter(None, wanted))).isdisjoint(map(plain, table.names))


def find_columns(
    table: Table, task: str, columns: Columns, labelled: bool = True, guess_label: bool = True
) -> list[int]:
    """The task's texts, then its label. Without `guess_label`, a header must name that."""
    roles = [role for role in range(2 + labelled) if USUAL[task][role][0]]
    found = {r: table.find(OPTIONS[r], USUAL[task][r][1].split(), columns[r]) for r in roles}
    if labelled and task in ("classify", "pair") and found[2] is None:
        found[2] = table.find(OPTIONS[2], SCORE_NAMES.split())
    numbering = [
        column
        for column, name in enumerate(table.names)
        if plain(name) in ROW_NUMBERS or ID_NAME.fullmatch(name)
    ]
    taken = *found.values(), *numbering, table.split_column()
    free = [column for column in range(table.width) if column not in taken]
    lacking = [role for role in roles if found[role] is None]
    spare = found.get(2) is None and len(free) > len(lacking) - labelled
    if spare and not table.names and (label := _label(table, task, free)) >= 0:
        found[2] = label
        free.remove(label)
    prose = [column for column in free if is_prose(table.cells(column)[:200])]
    if task == "classify" and found[0] is None and len(prose) == 1 and _is_varied(table, prose[0]):
        found[0] = prose[0]
        free.remove(prose[0])
    lacking = [role for role in roles if found[role] is None]
    dna = [column for column in free if is_dna(table.cells(column))]
    if lacking == [0] and len(dna) == 1:
        free = dna
    # Texts may be told by their order, but a name that we do not know could mean anything.
    by_order = not table.names or (len(free) == 1 and (guess_label or lacking != [2]))
    if len(free) == len(lacking) and by_order and 2 not in lacking[1:]:
        found.update(zip(lacking, free, strict=True))
    for role in roles:
        if found[role] is None:
            advice = by_option(OPTIONS[role]) if labelled else UNLABELLED_ADVICE
            raise table.ask(
                _("cannot tell which column holds {what}", what=USUAL[task][role][0]), advice
            )
    chosen = [column for role in roles if (column := found[role]) is not None]
    if len(set(chosen)) < len(chosen):
        raise table.ask(
            _("one column is chosen twice"), by_option(join_or(OPTIONS[r] for r in roles))
        )
    return chosen


def _is_varied(table: Table, column: int) -> bool:
    """Texts seldom recur; classes such as `very good` do."""
    return 2 * len(set(table.cells(column))) > len(table.rows)


def _label(table: Table, task: str, free: list[int]) -> int:
    """Without a header: the one column of classes, or the last for tags and answers. Else -1."""
    if len(free) < 2:
        return -1
    if task in ("tag", "qa"):
        return free[-1] if table.width == 2 + (task == "qa") else -1
    rows = len(table.rows)
    few = [c for c in free if len(set(table.cells(c))) <= max(2, min(rows // 2, 1000))]
    short = [c for c in few if all(len(cell.split()) <= 2 for cell in table.cells(c))]
    scores = [c for c in free if are_scores(table.cells(c))]
    return next((each[0] for each in (few, short, scores) if len(each) == 1), -1)


def columns_in(table: Table, columns: Columns) -> Columns:
    """Of the columns chosen for another file, those that mean something in this one."""
    names = {*map(plain, table.names), *(str(number + 1) for number in range(table.width))}
    first, second, label = (name if plain(name) in names else "" for name in columns)
    return first, second, label


def table_examples(table: Table, task: str, chosen: list[int]) -> list[Example]:
    """A row with an empty cell in a `chosen` column gives none."""
    rows = ((n, [row[column] for column in chosen]) for n, row in enumerate(table.rows))
    filled = [(n, cells) for n, cells in rows if all(cells)]
    if task == "tag":
        return [_tagged(table, n, words, tags) for n, (words, tags) in filled]
    if task == "qa":
        offsets = table.find(OPTIONS[2], ("answer_start", "start"))
        hints = ["" if offsets is None else row[offsets] for row in table.rows]
        return [
            Example.of_question(question, passage, answers_in(answer, hints[n]))
            for n, (question, passage, answer) in filled
        ]
    return [Example(text, "".join(second), (label,)) for _, (text, *second, label) in filled]


def _tagged(table: Table, row: int, words_cell: str, tags_cell: str) -> Example:
    words, tags = items(words_cell), items(tags_cell)
    if len(words) != len(tags) == len(characters := "".join(words)):  # as Chinese is tagged
        words = list(characters)
    if len(words) != len(tags) or not "".join(words).strip():
        raise table.error(
            row, _("there are {words} words and {tags} tags.", words=len(words), tags=len(tags))
        )
    return Example.of_words(words, tags)
