"""Test files for word vectors: pairs of words with a similarity, and analogies of four words."""

import math
import re
from dataclasses import dataclass, field
from itertools import combinations, permutations

from nlplab.engine.data.folders import files_of
from nlplab.engine.data.layout import why_no_data
from nlplab.engine.data.sources import Source
from nlplab.engine.data.tables import NUMBER, read_table
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import N_, _

SCORES = ("simlex999", "human (mean)", "similarity", "score", "sim", "relatedness", "mean")
WORDS = ("word1", "word2")
SIGNS = str.maketrans("＃：，；｜", "#:,;|")


@dataclass(frozen=True)
class Questions:
    name: str
    words: list[list[str]]  # two in a row for pairs, four for analogies
    similarities: list[float] = field(default_factory=list)  # none for analogies
    notes: list[str] = field(default_factory=list)


def read_questions(source: Source) -> list[Questions]:
    """A test from each file; of a folder, from those at its top."""
    if source.synthetic:
        return demo_questions()
    files, left_out = files_of(source), {}
    if len(files) > 1:
        left_out = {file: why for file in files if (why := why_no_data(file))}
        files = [file for file in files if file not in left_out]
    if not files:
        raise InputError(_("{source} holds no word pairs or analogies.", source=source.spec))
    top = min(len(file.path.parts) for file in files)
    left_out |= {
        file: N_("in a folder below the tests") for file in files if len(file.path.parts) > top
    }
    tests = [
        parse_questions(file.text(), file.path.name.partition(".")[0], file)
        for file in files
        if file not in left_out
    ]
    tests[0].notes.extend(
        _("Left out {path}: {reason}.", path=file.path, reason=_(why))
        for file, why in left_out.items()
    )
    return tests


def parse_questions(text: str, name: str, source: object) -> Questions:
    """Lines that start with # are comments, and those with : name a section."""
    lines = text.translate(SIGNS).split("\n")
    lines = ["" if line.lstrip('" ').startswith(("#", ":")) else line for line in lines]
    rows = [
        (n, cells) for n, line in enumerate(lines, 1) if (cells := re.findall(r'[^\s,;|"]+', line))
    ]
    if not rows:
        raise InputError(_("{source} holds no word pairs or analogies.", source=source))
    if 2 * sum(any(map(NUMBER.fullmatch, cells)) for _number, cells in rows) >= len(rows):
        return _pairs(lines, name, source)
    for number, cells in rows:
        if len(cells) != 4:
            found = quoted(lines[number - 1].strip())
            cause = _(
                "expected four words, or two words and their similarity, not {found}.", found=found
            )
            raise InputError.at(source, number, cause)
    return Questions(name, [cells for _number, cells in rows])


def _pairs(lines: list[str], name: str, source: object) -> Questions:
    if not re.search(r"[\t;|]|,\s*\D|,\d+\.", [line for line in lines if line.strip()][-1]):
        lines = ["\t".join(line.split()) for line in lines]  # only spaces separate
    table = read_table("\n".join(lines), source, [*SCORES, *WORDS])
    names = [each.casefold() for each in table.names]
    named = [names.index(each) for each in SCORES if each in names]
    columns = range(table.width)
    numbers = [sum(bool(NUMBER.fullmatch(cell)) for cell in table.cells(i)) for i in columns]
    worded = [i for i in columns if 2 * numbers[i] < len(table.rows)]
    # Of several columns of numbers, a first one only counts the rows.
    scores = named[:1] or [i for i in columns if i not in worded and (i or table.width == 3)]
    if len(scores) != 1 or len(worded) < 2:
        cause = _("expected two words and one similarity, or a column headed 'similarity'.")
        raise table.error(0, cause)
    pairs = [[row[column] for column in worded[:2]] for row in table.rows]
    for row, pair in enumerate(pairs):
        if not all(pair):
            raise table.error(row, _("a word of this pair is missing."))
    return Questions(name, pairs, table.numbers(scores[0]), table.notes)


def demo_questions() -> list[Questions]:
    """Synthetic: the demo's words of one kind are similar, and its verbs have three forms."""
    from nlplab.engine.data.demo import lexicon

    kinds = ("people", "animals", "foods", "things", "places", "numbers", "clothes")
    words = [(forms[0], kind) for kind in kinds for forms, _ in lexicon()[kind][:6]]
    pairs = list(combinations(words, 2))
    alike = [float(a[1] == b[1]) for a, b in pairs]
    verbs = [
        f for kind in lexicon() if "verbs" in kind for f, _ in lexicon()[kind] if len(set(f)) == 3
    ]
    analogies = [[a[0], a[1], b[0], b[1]] for a, b in permutations(verbs, 2)]
    return [
        Questions("kinds", [[a[0], b[0]] for a, b in pairs], alike),
        Questions("tenses", analogies[:: math.ceil(len(analogies) / 500)]),
    ]
