"""CoNLL-U's relatives, rewritten line for line as CoNLL-U."""

import re
from collections.abc import Callable

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
DECLARED = re.compile(r"^ *# *global\.columns *=(.*)", re.MULTILINE | re.IGNORECASE)
FIRST_ROW = re.compile(r"^[ \t]*([^#\s].*)", re.MULTILINE)
MALT_TAB = re.compile(r"^(?:[^\t\n]+\t[A-Z][^\t\n]*\t[0-9]+\t[A-Za-z:]+ *\n){2}", re.MULTILINE)
CONLL_2009 = ("ID", "FORM", "LEMMA", "", "UPOS", "", "FEATS", "", "HEAD", "", "DEPREL")


def as_conllu(text: str, source: object) -> str:
    """CoNLL-U Plus, CoNLL-X, CoNLL-2009, Malt-TAB, and spaces where tabs should be."""
    first, declared = FIRST_ROW.search(text), DECLARED.search(text, 0, 10_000)
    if first is None:
        return text
    split = _by_tabs if "\t" in first[1] else str.split
    cells = split(first[1])
    if declared:
        names = tuple(declared[1].upper().split())
        if "FORM" not in names:
            raise InputError(
                _("{source} is CoNLL-U Plus, and its global.columns has no FORM.", source=source)
            )
    elif len(cells) >= 14 and cells[0] == "1" and (cells[8].isdecimal() or cells[8] == "_"):
        names = CONLL_2009
    elif len(cells) in (8, 9) and cells[0] == "1" and cells[6].isdecimal():
        names = NAMES[: len(cells)]
    elif (
        len(cells) == 4 and split is _by_tabs and cells[2].isdecimal() and not cells[3].isdecimal()
    ):
        names = ("FORM", "UPOS", "HEAD", "DEPREL")
    elif len(cells) == len(NAMES) and split is not _by_tabs and re.match("1(-|$)", cells[0]):
        names = NAMES
    else:
        return text
    return _rewritten(text, names, split, source)


def _by_tabs(line: str) -> list[str]:
    return line.strip().split("\t")


def _rewritten(
    text: str, names: tuple[str, ...], split: Callable[[str], list[str]], source: object
) -> str:
    """A column that CoNLL-U lacks is kept in MISC, if it has a name."""
    lines, word = [], 0
    for number, line in enumerate(text.split("\n"), 1):
        cells = split(line)
        is_word = "ID" not in names and len(cells) == len(names) and "\t" in line  # such as `#`
        if not line.strip() or (line.lstrip().startswith("#") and not is_word):
            word = word if line.strip() else 0
            lines.append("" if DECLARED.match(line) else line)
            continue
        if len(cells) < len(names) or (len(cells) > len(names) and names is not CONLL_2009):
            message = _("this treebank has {columns} columns, and this line has {cells}.")
            cause = message.format(columns=len(names), cells=len(cells))
            raise InputError.at(source, number, cause)
        word += 1
        row = {"ID": str(word)} | dict(zip(names, cells, strict=False))
        extras = [f"{k}={v}" for k, v in row.items() if k and k not in NAMES and v not in "_*"]
        row["MISC"] = "|".join(each for each in (row.get("MISC", "_"), *extras) if each != "_")
        lines.append("\t".join(row.get(name) or "_" for name in NAMES))
    return "\n".join(lines)
