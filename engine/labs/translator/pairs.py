"""Reading sentence pairs: from a table, or from two files that are aligned line by line."""

import re
from collections import defaultdict
from typing import NamedTuple

from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.language import main_script
from nlplab.engine.data.sources import SPLIT_WORDS, split_of
from nlplab.engine.data.tables import SUFFIXES, Table, by_option, plain
from nlplab.engine.errors import ColumnError, InputError, quoted
from nlplab.engine.messages import _, join_and, join_list

_SPELLINGS = (
    "en eng english 英文 英语",
    "zh cmn zho cn chinese mandarin 中文 汉语",
    "de deu ger german deutsch",
    "fr fra fre french français",
    "es spa spanish",
    "it ita italian",
    "pt por portuguese",
    "ru rus russian",
    "ja jpn japanese",
    "ko kor korean",
    "vi vie vietnamese",
    "source src input 原文",
    "target tgt trg output translation 译文",
)
NAMES = {name: line.split()[0] for line in _SPELLINGS for name in line.split()}
# These go by their full names only: in a first row, `hi` or `no` is a word and no heading.
_MORE = (
    "arabic:ar bengali:bn czech:cs danish:da dutch:nl finnish:fi greek:el hebrew:he hindi:hi "
    "hungarian:hu indonesian:id norwegian:no persian:fa polish:pl romanian:ro swahili:sw "
    "swedish:sv tamil:ta thai:th turkish:tr ukrainian:uk urdu:ur"
)
NAMES |= dict(each.split(":") for each in _MORE.split())
NOT_TEXT = re.compile(r"(?i:attribution|licen[cs]e|url|(.*[\W_])?lang(uage)?)")
ID_NAME = re.compile(r".*[a-z]I[Dd]|(?i:(.*[\W_])?([gu]uid|idx?|index)|unnamed: ?0|编号|序号|)")
REGION = re.compile(r"(?<![a-z])(zho?|eng?|pt)[-_](?:han[st]|tw|us|gb|br)$|(?<![a-z])(zho?)[-_]cn$")
NO_LANGUAGES = (".ids", ".xml", ".py", ".sh", ".md", ".log", ".zip", ".tar", ".model", ".vocab")
MBART_REGION = re.compile(r"(?<=\.[a-z]{2})_[a-z]{2}$")  # train.en_XX


class Pair(NamedTuple):
    source: str
    target: str


class Direction(NamedTuple):
    """What --source and --target said. Either may be empty."""

    source: str = ""
    target: str = ""


def usual_name(name: str) -> str:
    """`German`, `deu`, `de`, `translation.de` and `German sentence` are one language."""
    last = name.rpartition(".")[2]
    first_word = re.split(r"[\W_]", last)[0].casefold()
    return NAMES.get(plain(last)) or NAMES.get(first_word) or plain(last)


def language_headings(text: str) -> list[str]:
    """The first line's cells, if they are like `English words/sentences` and `French text`."""
    cells = re.split(r'[\t,;"]', text[:200].lstrip().partition("\n")[0])
    named = [
        cell for cell in cells if re.fullmatch(r"(?i)[a-z]{4,}[ _](word|sent|text|phrase)\S*", cell)
    ]
    languages = {usual_name(cell) for cell in named} & set(NAMES.values())
    return named if len(languages) > 1 else []


def choose_sides(names: list[str], asked: Direction, where: object) -> tuple[str, str]:
    """Two of the languages `names`. With only two, what was not asked follows, into English."""
    listing = _("It has {names}: choose with --source and --target.", names=join_list(names))
    source, target = usual_name(asked.source), usual_name(asked.target)
    for given, name in ((asked.source, source), (asked.target, target)):
        if given and name not in names:
            cause = _("{where} has no language {language}", where=where, language=quoted(given))
            raise ColumnError(cause, listing, names, [])
    if not (source or target):
        target = next((name for name in ("target", "en") if name in names), "")
    others = [name for name in names if name not in (source, target)]
    if not (source and target) and len(others) != 1:
        raise ColumnError(
            _("{where}: cannot tell what to translate into what", where=where), listing, names, []
        )
    if source == target:
        raise InputError(_("--source and --target name the same language."))
    return source or others[0], target or others[0]


def aligned_files(files: list[DataFile]) -> list[dict[str, DataFile]]:
    """Files like train.de.gz and train.en.gz, or de/train.txt: groups of them, by language."""
    groups: dict[object, dict[str, DataFile]] = defaultdict(dict)
    for file in files:
        name = MBART_REGION.sub("", REGION.sub(r"\1\2", file.name.removesuffix(".txt")))
        folder = file.path.parent
        words = [word for word in re.split(r"[\s._-]+", name) if word not in SPLIT_WORDS]
        if plain(folder.name) in NAMES and not (words and words[-1] in NAMES):
            words, folder = [*words, folder.name], folder.parent
        if words and not name.endswith(SUFFIXES + NO_LANGUAGES) and words[-1].isalpha():
            shared = [word for word in words[:-1] if word not in ("src", "ref")]
            groups[folder, split_of(file.name), *shared][usual_name(words[-1])] = file
    whole = [group for group in groups.values() if len(group) > 1]
    return list(groups.values()) if whole and not any(map(_is_table, whole[0].values())) else []


def _is_table(file: DataFile) -> bool:
    """deu.txt beside fra.txt may each hold pairs."""
    if not file.name.endswith(".txt"):
        return False
    lines = [line for line in file.text()[:5000].split("\n")[:5] if line.strip()]
    return bool(lines) and all("\t" in line.strip() for line in lines)


def looks_like_pairs(text: str) -> bool:
    """Whether most of its first lines have a tab inside."""
    lines = text[:5000].strip().split("\n")
    return 2 * sum("\t" in line.strip() for line in lines) > len(lines)


def read_aligned(source: DataFile, target: DataFile) -> list[Pair]:
    sides = [file.text().removesuffix("\n").split("\n") for file in (source, target)]
    counts = [len(lines) for lines in sides]
    for lines in sides:  # blank lines after the last pair shift nothing
        while len(lines) > min(counts) and not lines[-1].strip():
            lines.pop()
    if len(sides[0]) != len(sides[1]):
        message = _(
            "{source} has {source_lines:,} lines and {target} has {target_lines:,}. Aligned files "
            "need one line each for every pair."
        )
        sizes = {"source_lines": counts[0], "target_lines": counts[1]}
        raise InputError(message.format(source=source, target=target, **sizes))
    return [Pair(a.strip(), b.strip()) for a, b in zip(*sides, strict=True)]


def choose_columns(table: Table, asked: Direction, tatoeba: bool = False) -> tuple[int, int]:
    """Unless asked otherwise, the first column of text into the second; Tatoeba into English."""
    texts = text_columns(table)
    languages = _languages(table, texts, tatoeba)
    spoken = set(NAMES.values()) - {"source", "target"}
    if table.names and len(named := [n for n in texts if languages[n] in spoken]) == 2:
        texts = named  # `de` and `en`, beside `domain` or `source`
    if table.names:
        languages = [language if n in texts else "" for n, language in enumerate(languages)]

    def find(option: str, given: str, usual: str) -> int | None:
        name = usual_name(given) if given else usual
        if languages.count(name) == 1 and plain(given) not in map(plain, table.names):
            return languages.index(name)
        if given and not table.names and name in NAMES and len(texts) == 2 and "en" in languages:
            return texts[1 - texts.index(languages.index("en"))]  # the one that is not English
        if given and name in ("zh", "en") and plain(given) not in map(plain, table.names):
            by_script = _languages_by_script(table, texts, tatoeba)
            if by_script.count("zh") == by_script.count("en") == 1 and not spoken & set(languages):
                return by_script.index(name)  # under headings such as `sentence` and `translation`
        return table.find(option, (), given)

    unasked = asked == Direction()
    source = find("--source", asked.source, "source" if unasked else "-")
    # The keys of a JSON object have no order to go by.
    is_nested = any(name.startswith("translation.") for name in table.names)
    usual_target = "en" if tatoeba or is_nested else "target"
    target = find("--target", asked.target, usual_target if unasked else "-")
    others = [column for column in texts if column not in (source, target)]
    if len(others) > (source is None) + (target is None) > 0:
        raise table.ask(
            _("cannot tell which columns to translate"),
            by_option(join_and(["--source", "--target"])),
        )
    source = others.pop(0) if source is None else source
    target = others.pop(0) if target is None else target
    if source == target:
        raise InputError(_("--source and --target name the same column."))
    return source, target


def _sample(table: Table, column: int) -> list[str]:
    return [row[column] for row in table.rows[:200] if row[column]]


def text_columns(table: Table) -> list[int]:
    """Those that may be sentences: no id or attribution, and numbers only for want of text."""
    if table.width == 3 and all(row[0].isdigit() and row[1] in NAMES for row in table.rows[:200]):
        return [2]  # Tatoeba's export of one language: an id, the language, the sentence
    splits = table.split_column()
    columns = [c for c in range(table.width) if _may_be_text(table, c) and c != splits]
    for code in (r"[\w.:-]*\d[\w.:-]*", r"\d+"):  # s001, 0.95; then only plain numbers
        is_code = re.compile(code, re.ASCII).fullmatch
        texts = [column for column in columns if not all(map(is_code, _sample(table, column)))]
        if len(texts) > 1:
            return texts
    return columns


def _may_be_text(table: Table, column: int) -> bool:
    name, cells = table.names[column] if table.names else "text", _sample(table, column)
    if NOT_TEXT.fullmatch(name) or all(cell.startswith(("CC-BY", '{"', "[{")) for cell in cells):
        return False
    is_indonesian = 2 * sum(" " in cell for cell in cells) > len(cells)
    return is_indonesian or not ID_NAME.fullmatch(name)


def _languages(table: Table, texts: list[int], tatoeba: bool) -> list[str]:
    """Each column's language, as far as its header, its script or Tatoeba's layout tells."""
    if table.names:
        return [usual_name(name) for name in table.names]
    return _languages_by_script(table, texts, tatoeba)


def _languages_by_script(table: Table, texts: list[int], tatoeba: bool) -> list[str]:
    scripts = [main_script("".join(_sample(table, column))) for column in range(table.width)]
    languages = ["zh" if script == "Han" else "" for script in scripts]
    latin = [column for column in texts if scripts[column] == "Latin"]
    if latin and (len(latin) == 1 or tatoeba or table.rows[0][-1].startswith("CC-BY")):
        languages[latin[0]] = "en"
    return languages
