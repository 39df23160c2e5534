"""Plain text as documents and paragraphs: a file, a folder, joined catalogue names or `demo`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nlplab.engine.data.language import HAN
from nlplab.engine.data.sources import PAPERWORK, Source, split_of
from nlplab.engine.errors import InputError
from nlplab.engine.files import MAX_TEXT_BYTES

UNKNOWN = "<unk>"  # WikiText's stand-in for a rare word; it stays in the text
SUFFIXES = (".txt", ".text", ".md", ".tokens", ".raw", "")

_HEADING = re.compile(r"(=(?: =)*) (.+?) \1")
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’」』)）]*$""")


@dataclass(frozen=True)
class Document:
    title: str  # an article's title, or the file's name
    paragraphs: list[str]  # none is empty or holds a line break; headings are paragraphs too


@dataclass(frozen=True)
class Corpus:
    """`dev` and `test` are empty unless files are named so."""

    train: list[Document] = field(default_factory=list)
    dev: list[Document] = field(default_factory=list)
    test: list[Document] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the user: what was left out


def read_corpus(source: Source, demo_sentences: int = 3000) -> Corpus:
    """Every part of `source`. `demo` has so many English sentences to train on, one a paragraph."""
    if source.synthetic:
        return _demo_corpus(demo_sentences)
    corpus = Corpus()
    for part in source.parts():
        files = _text_files(part, corpus.notes)
        # Without a file named for training, `the-trial.txt` is just a book.
        has_splits = any(split_of(file) == "train" for file in files)
        for file in files:
            text = part.read(file)
            if "\0" in text:
                cause = "this is not plain text. If it is UTF-16, say so with --encoding."
                raise InputError.at(file, text.count("\n", 0, text.index("\0")) + 1, cause)
            split = (has_splits and split_of(file)) or "train"
            getattr(corpus, split).extend(split_documents(text, file.name))
    if not corpus.train:
        raise InputError(f"{source.spec} holds no text to train on.")
    return corpus


def paragraphs(documents: list[Document]) -> list[str]:
    return [paragraph for document in documents for paragraph in document.paragraphs]


def split_documents(text: str, name: str) -> list[Document]:
    """Find the layout that `text` has, of the four that are common.

    WikiText: `= Title =` starts an article. A hard-wrapped book, or paragraphs with a blank line
    after each: one document. Otherwise a line is a paragraph, and a blank line ends a document.
    """
    lines = [line.strip() for line in text.split("\n")]
    first = next(filter(None, lines), None)
    if first is None:
        return []
    if _HEADING.fullmatch(first):
        return _articles(lines, name)
    blocks = [block.split("\n") for block in re.split("\n\n+", "\n".join(lines).strip("\n"))]
    if width := _wrapping_width(blocks):
        return [Document(name, [joined for block in blocks for joined in _unwrap(block, width)])]
    if sum(len(block) > 1 for block in blocks) * 2 < len(blocks):
        return [Document(name, [line for line in lines if line])]
    return [Document(name, block) for block in blocks]


def _articles(lines: list[str], name: str) -> list[Document]:
    articles: list[Document] = []
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if not line:
            continue
        # A table's key can look like a title, but it does not stand alone.
        heading = _HEADING.fullmatch(line) if line[0] == "=" else None
        if not articles or (heading and heading[1] == "=" and not before and not after):
            articles.append(Document(heading[2] if heading else name, []))
        text = heading[2] if heading else line
        for sign in "-,." if "@" in text else "":
            text = text.replace(f" @{sign}@ ", sign)
        articles[-1].paragraphs.append(text)
    return articles


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(HAN.findall(line))


def _wrapping_width(blocks: list[list[str]]) -> int:
    """Wrapped lines are about equally long and mostly break mid-sentence. 0 if these are not."""
    broken = [line for block in blocks for line in block[:-1]]
    sample = broken[:: len(broken) // 2000 + 1]
    if len(sample) < 2 or not any(" " in line or HAN.search(line) for line in sample):
        return 0
    widths = sorted(map(_width, sample))
    short, full = widths[len(widths) // 4], widths[len(widths) * 9 // 10]
    ended = sum(bool(_SENTENCE_END.search(line)) for line in sample)
    return full if 50 <= full <= 132 and short >= 0.75 * full and ended * 2 < len(sample) else 0


def _unwrap(block: list[str], width: int) -> list[str]:
    joined: list[list[str]] = [[]]
    for line in block:
        joined[-1] += [line, "" if HAN.match(line[-1]) or line[-1] in "，。、；：！？" else " "]
        if _width(line) < 0.6 * width and _SENTENCE_END.search(line):
            joined.append([])
    return ["".join(pieces[:-1]) for pieces in joined if pieces]


def _text_files(source: Source, notes: list[str]) -> list[Path]:
    """The file itself, or the text files in a folder and in its folders."""
    path = source.path()
    if path is None or not path.is_dir():
        return source.files()
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(map(PAPERWORK.search, file.relative_to(path).parts))
    ]
    files = [f for f in found if Path(f.name.lower().removesuffix(".gz")).suffix in SUFFIXES]
    if not files:
        raise InputError(f"{path} holds no text file ({', '.join(filter(None, SUFFIXES))}).")
    if sum(file.stat().st_size for file in files) > MAX_TEXT_BYTES:
        raise InputError(f"{path} holds more text than the limit of {MAX_TEXT_BYTES >> 20:,} MB.")
    if others := sorted(set(found) - set(files)):
        notes.append(f"Files left out as not text: {len(others):,}, such as {others[0].name}.")
    return files


def _demo_corpus(size: int) -> Corpus:
    from nlplab.engine.data.demo import demo_split

    train, dev, test = (
        [Document("demo", [sentence.english_text for sentence in demo_split(split, size)])]
        for split in ("train", "dev", "test")
    )
    return Corpus(train, dev, test)


MIN_HELD_OUT, MAX_HELD_OUT = 200, 400_000  # characters


def split_corpus(
    source: Source, note: Callable[[str], None]
) -> tuple[list[Document], list[Document], list[Document]]:
    """(train, dev, test). Without a dev file, dev is the last twentieth of the text."""
    corpus = read_corpus(source)
    for remark in corpus.notes:
        note(remark)
    if corpus.dev:
        return corpus.train, corpus.dev, corpus.test
    left = min(MAX_HELD_OUT, sum(map(len, paragraphs(corpus.train))) // 20)
    if left < MIN_HELD_OUT:
        note("Too little text to hold any out: dev scores are on the training text.")
        return corpus.train, corpus.train, corpus.test
    note(f"No dev file: the last {left:,} characters are held out as dev.")
    train, dev = list(corpus.train), []
    while left > 0:
        document = train.pop()
        kept, held = list(document.paragraphs), []
        while kept and left > 0:
            text = kept.pop()
            cut = len(text) - left if len(text) > 2 * left + MIN_HELD_OUT else 0
            kept += [text[:cut]] if cut else []
            held.append(text[cut:])
            left -= len(held[-1])
        dev.append(Document(document.title, held[::-1]))
        train += [Document(document.title, kept)] if kept else []
    return train, dev[::-1], corpus.test
