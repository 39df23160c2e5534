"""Plain text as documents and paragraphs."""

import re
from dataclasses import dataclass

from nlplab.engine.data.language import HAN

UNKNOWN = "<unk>"  # WikiText's stand-in for a rare word; it stays in the text

_HEADING = re.compile(r"(=(?: =)*) (.+?) \1")
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’」』)）]*$""")


@dataclass(frozen=True)
class Document:
    title: str  # an article's title, or the file's name
    paragraphs: list[str]  # none is empty or holds a line break; headings are paragraphs too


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
