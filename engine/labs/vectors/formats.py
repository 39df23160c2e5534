"""The text formats of GloVe and word2vec: a word and its numbers on each line.

word2vec's has one more line on top, with the number of words and of dimensions. Both list the
commonest words first, so the beginning of a huge file is worth reading alone.
"""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import MAX_TEXT_BYTES, reason
from nlplab.engine.labs.vectors.data import Floats
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _

COMMONEST = 300_000  # words: those kept of a huge file, and those that gensim scores with
CHUNK = 1 << 22  # characters parsed at once
MAX_LINE = 1 << 20
HEADER = re.compile(r" *([1-9]\d{0,9}) +([1-9]\d{0,9}) *\n?")


class Line(NamedTuple):
    number: int
    text: str  # with its line feed, if it has one


def word2vec_text(words: list[str], vectors: Floats) -> bytes:
    row = " %.7g" * vectors.shape[1] + "\n"
    lines = [f"{len(words)} {vectors.shape[1]}\n"]
    for word, vector in zip(words, vectors, strict=True):
        lines.append(word.replace(" ", "_") + row % tuple(vector.tolist()))
    return "".join(lines).encode()


def read_vectors(path: Path) -> Checkpoint:
    if ".bin" in path.suffixes[-2:]:
        raise InputError(
            _("{path} is binary. Save it as text: in gensim, with binary=False.", path=path)
        )
    try:
        with _open(path) as file:
            words, vectors, notes = _read(file, path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            _("Cannot read {path}: {reason}.", path=path, reason=reason(error))
        ) from None
    first = sorted({word: index for index, word in reversed(list(enumerate(words)))}.values())
    if repeats := len(words) - len(first):
        notes.append(
            _("{path}: left out {count:,} line(s) that repeat a word.", path=path, count=repeats)
        )
        words, vectors = [words[index] for index in first], vectors[first]
    return Checkpoint({"vectors": vectors}, {"words": words, "notes": notes})


def looks_like_vectors(path: Path) -> bool:
    """Whether the second line of a file ends in several numbers."""
    try:
        with _open(path) as file:
            lines = [line for line in file.read(1 << 16).split("\n") if line.strip()]
    except (OSError, EOFError, zlib.error):  # a folder, or something that its reader will explain
        return False
    return len(lines) > 1 and bool(re.fullmatch(r"\S*(\s+-?\d[\d.e+-]*){2,}\s*", lines[1]))


def _open(path: Path) -> IO[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape")


def _read(file: IO[str], path: Path) -> tuple[list[str], Floats, list[str]]:
    words: list[str] = []
    numbers, notes = bytearray(), []
    promised = dim = characters = 0
    huge = path.stat().st_size > MAX_TEXT_BYTES
    for lines in _chunks(file, path):
        characters += sum(len(line.text) for line in lines)
        if not dim and (header := HEADER.fullmatch(lines[0].text)):
            promised, dim, lines = int(header[1]), int(header[2]), lines[1:]
        dim = dim or _usual_dim(lines)
        if lines and (words or len(lines) > 1) and _is_cut(lines[-1], dim):
            message = _("{path}: left out line {number:,}, which is cut short.")
            notes.append(message.format(path=path, number=lines.pop().number))
        if lines:
            more_words, more_numbers = _parse(lines, dim, path)
            words += more_words
            numbers += more_numbers.tobytes()
        require_memory(3 * len(numbers), _("Reading {path}", path=path))
        # A gzipped file shows its size only as it is read.
        if characters > MAX_TEXT_BYTES or (huge and len(words) > COMMONEST):
            del words[COMMONEST:], numbers[4 * dim * COMMONEST :]
            message = _(
                "{path} is over {limit} GB: kept its first {count:,} words, which are the "
                "commonest."
            )
            notes.append(message.format(path=path, limit=MAX_TEXT_BYTES >> 30, count=len(words)))
            break
    else:
        if promised and promised != len(words):
            message = _(
                "{path}: its first line promises {promised:,} words; took the {count:,} that "
                "follow."
            )
            notes.append(message.format(path=path, promised=promised, count=len(words)))
    if not words:
        raise InputError(_("{path} holds no word vectors.", path=path))
    return words, np.frombuffer(numbers, np.float32).reshape(-1, dim), notes


def _chunks(file: IO[str], path: Path) -> Iterator[list[Line]]:
    """Only spaces and tabs separate: other blank characters can be words."""
    lines, size = [], 0
    for number, text in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
        if len(text) == MAX_LINE:
            raise InputError.at(path, number, _("this is far too long for a word and its vector."))
        if text.strip(" \t\n"):
            lines.append(Line(number, text.replace("\t", " ")))
            size += len(text)
        if size >= CHUNK:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


def _usual_dim(lines: list[Line]) -> int:
    """Not the first line's alone: its word may be a space, or have spaces in it."""
    counts = Counter(len(_last_numbers(_fields(line.text))) for line in lines[:50])
    return max(1, counts.most_common(1)[0][0])


def _is_cut(line: Line, dim: int) -> bool:
    """As `head -c` or a broken download leaves the last line."""
    return not line.text.endswith("\n") and len(_last_numbers(_fields(line.text))) < dim


def _parse(lines: list[Line], dim: int, path: Path) -> tuple[list[str], Floats]:
    words, _spaces, rests = zip(*(line.text.partition(" ") for line in lines), strict=True)
    try:
        texts = [rest.strip() or "?" for rest in rests]  # loadtxt would skip an empty one
        vectors = np.loadtxt(texts, np.float32, comments=None, ndmin=2)
        if vectors.shape[1] != dim or not all(words):
            raise ValueError
    except ValueError:  # line by line, to name the fault or to allow a word with spaces in it
        words, rows = zip(*(_parse_line(line, dim, path) for line in lines), strict=True)
        vectors = np.array(rows).clip(-1e30, 1e30).astype(np.float32)
    if len(bad := np.flatnonzero(~(abs(vectors) < 1e15).all(1))):
        raise InputError.at(
            path, lines[bad[0]].number, _("a number here is not finite, or is huge.")
        )
    for line, word in zip(lines, words, strict=True):
        _check_utf8(word, line, path)
    return list(words), vectors


def _parse_line(line: Line, dim: int, path: Path) -> tuple[str, list[float]]:
    fields = _fields(line.text)
    numbers = _last_numbers(fields)
    word, vector = fields[:-dim], fields[-dim:]
    # Before numbers with decimal points, the 11 of `apollo 11` is no number too many.
    in_word = "." in "".join(vector) and not any("." in n for n in numbers[:-dim])
    if len(numbers) == dim or (len(numbers) > dim and in_word):
        return " ".join(word).strip(" ") or " ", list(map(float, vector))
    _check_utf8(line.text, line, path)
    after = quoted(fields[-len(numbers) - 1])
    message = _(
        "expected a word and {dim} number(s), but {count} follow {after}. Is this a GloVe or "
        "word2vec text file?"
    )
    cause = message.format(dim=dim, count=len(numbers), after=after)
    raise InputError.at(path, line.number, cause)


def _fields(text: str) -> list[str]:
    """The first is empty if the line begins with a space, which may then be its word."""
    return re.split(" +", text.rstrip(" \n"))


def _last_numbers(fields: list[str]) -> list[str]:
    """Those that end a line. The first field is never one: `1990` is a word there."""
    return list(takewhile(_is_number, fields[:0:-1]))[::-1]


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _check_utf8(text: str, line: Line, path: Path) -> None:
    if re.search("[\0\udc80-\udcff]", text):
        raise InputError.at(path, line.number, _("a file of vectors must be UTF-8 text."))
