"""Plain text whose class is told from outside: by its folder, its file's name or a second file."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from nlplab.engine.data import tables, treebank
from nlplab.engine.data.batching import spread
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.json_rows import is_json
from nlplab.engine.data.sources import split_hinted, split_of
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import NONE_CHOSEN
from nlplab.engine.labs.finetune.formats.labelled_lines import labelled_lines
from nlplab.engine.labs.finetune.formats.word_rows import word_table
from nlplab.engine.messages import N_, _

STRUCTURED = tuple({*tables.SUFFIXES, *treebank.SUFFIXES} - {".txt"})
PLAIN = re.compile(r"(\.(txt|text|pos|neg|in|labels?|\d+))?")  # endings
WORD_LISTS = re.compile(r"stop_?words?|vocab|dict|mapping|停用词|词典")
NO_CLASS = {"unsup", "unlabeled", "unlabelled", "unsupervised"}
LABEL_WORDS = {"label", "labels", "y", "标签"}
TEXT_WORDS = {"text", "texts", "x", "sentences", "reviews", "in", "文本"}


@dataclass
class ClassFiles:
    note: str
    classes: dict[DataFile, str] = field(default_factory=dict)
    label_files: dict[DataFile, DataFile] = field(default_factory=dict)  # aligned line by line
    left_out: dict[DataFile, str] = field(default_factory=dict)
    by_folder: bool = False  # then a file is one text; otherwise a line is

    def examples(self, file: DataFile) -> list[Example]:
        """One for each text, be it empty or without a label."""
        if self.by_folder:
            return [Example(" ".join(file.text().split()), labels=(self.classes[file],))]
        lines = _lines(file)
        if file in self.classes:
            return [Example(line, labels=(self.classes[file],)) for line in lines if line]
        labels = _lines(self.label_files[file])
        if len(labels) != len(lines):
            message = _(
                "{file} has {texts:,} lines and {label_file} has {labels:,}. Each text needs its "
                "label on the same line."
            )
            counts = {"texts": len(lines), "labels": len(labels)}
            raise InputError(message.format(file=file, label_file=self.label_files[file], **counts))
        return [Example(line, labels=(label,)) for line, label in zip(lines, labels, strict=True)]


def find_class_files(files: list[DataFile]) -> ClassFiles | None:
    """None if the files hold their own labels, or if nothing else gives any."""
    if len(files) < 2 or any(file.name.endswith(STRUCTURED) for file in files):
        return None
    files = [file for file in files if PLAIN.fullmatch(PurePosixPath(file.name).suffix)]
    named = [file for file in files if file.name.endswith(".txt") and _split(file.name) == "train"]
    if not files or not all(map(_holds_only_text, named[:3])):
        return None
    for layout in (_with_label_files, _by_folder, _by_name):
        found = layout(files)
        if found and (found.label_files or len(set(found.classes.values())) > 1):
            sample = spread([*found.classes, *found.label_files], 7)
            if 2 * sum(map(_holds_only_text, sample)) > len(sample):
                return found
    return None


def _with_label_files(files: list[DataFile]) -> ClassFiles:
    """train_text.txt with train_labels.txt."""
    found = ClassFiles(_("Each line is a text, and its label is on the same line of another file."))
    groups: dict[object, list[DataFile]] = defaultdict(list)
    for file in files:
        groups[file.path.parent, _split(file.name)].append(file)
    for group in groups.values():
        labels = {file for file in group if LABEL_WORDS.intersection(_words(file))}
        texts = [file for file in group if file not in labels and not WORD_LISTS.search(file.name)]
        texts = [file for file in texts if TEXT_WORDS.intersection(_words(file))] or texts
        if len(labels) == len(texts) == 1:
            found.label_files[texts[0]] = labels.pop()
    paired = {*found.label_files, *found.label_files.values()}
    found.left_out = {
        file: N_("no file of labels goes with it") for file in files if file not in paired
    }
    return found


def _by_folder(files: list[DataFile]) -> ClassFiles | None:
    """train/pos/1.txt, as in IMDB; or sci.med/58045, as in 20 Newsgroups."""
    found = ClassFiles(_("Each file is one text, and its folder names its class."), by_folder=True)
    depth = Counter(len(file.path.parts) for file in files).most_common(1)[0][0]
    for file in files:
        names = [name for name in file.path.parts[:-1] if not _split(name)]
        if len(file.path.parts) < depth or not names:
            found.left_out[file] = N_("not in a class's folder")
        elif names[-1].lower() in NO_CLASS:
            found.left_out[file] = N_("its folder is for texts with no class")
        else:
            found.classes[file] = names[-1]
    several_each = len(found.classes) > len({file.path.parent for file in found.classes})
    return found if several_each else None


def _by_name(files: list[DataFile]) -> ClassFiles:
    """pos.txt and neg.txt; or rt-polarity.pos and rt-polarity.neg. part1.txt names no class."""
    found = ClassFiles(_("Each line is a text, and its file's name is its class."))
    named = {file: [word for word in _words(file) if not _split(word)] for file in files}
    named = {
        file: each for file, each in named.items() if each and not WORD_LISTS.search(file.name)
    }
    uses = Counter(word for each in named.values() for word in set(each))
    for file in files:
        if own := [word for word in named.get(file, ()) if uses[word] < len(named)]:
            found.classes[file] = " ".join(own)
        else:
            found.left_out[file] = N_("its name gives no class")
    return found


def _words(file: DataFile) -> list[str]:
    return re.findall(r"[^\W\d_]+", file.name.removesuffix(".txt"))


def _split(name: str) -> str | None:
    return split_of(name) or split_hinted(name)


def _lines(file: DataFile) -> list[str]:
    return [line.strip() for line in file.text().rstrip().split("\n")]


def _holds_only_text(file: DataFile) -> bool:
    """Whether it has no column of labels or tags."""
    text = file.text()[:50_000]
    lines = [line.strip() for line in text.split("\n") if line.strip()][:200]
    if is_json(text) or 2 * sum("\t" in line for line in lines) > len(lines):
        return False
    for separator in ",;|":
        rows = [line.split(separator) for line in lines if separator in line]
        variety = min(len({row[end] for row in rows}) for end in (0, -1))
        if len(rows) >= max(4, 0.95 * len(lines)) and 2 * variety <= len(rows):
            return False
    words = word_table(text, file, NONE_CHOSEN, sure=False)
    is_tagged = words is not None and words.width > 1 and len(words.rows) > 5
    return not is_tagged and labelled_lines(text, file) is None
