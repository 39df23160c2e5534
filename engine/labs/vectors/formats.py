"""The text formats of GloVe and word2vec: a word and its numbers on each line.

word2vec's has one more line on top, with the number of words and of dimensions.
"""

import gzip
import re
import zlib
from pathlib import Path

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import read_text
from nlplab.engine.labs.vectors.data import Floats
from nlplab.engine.machine import require_memory

CHUNK = 2000  # lines parsed at once

Line = tuple[int, str]


def word2vec_text(words: list[str], vectors: Floats) -> bytes:
    row = " %.7g" * vectors.shape[1] + "\n"
    lines = [f"{len(words)} {vectors.shape[1]}\n"]
    for word, vector in zip(words, vectors, strict=True):
        lines.append(word.replace(" ", "_") + row % tuple(vector.tolist()))
    return "".join(lines).encode()


def read_vectors(path: Path) -> Checkpoint:
    if ".bin" in path.suffixes[-2:]:
        raise InputError(f"{path} is binary. Save it as text: in gensim, with binary=False.")
    require_memory(5 * path.stat().st_size, f"Reading {path}")
    # Only spaces and tabs separate: some files have other blank characters as words.
    numbered = enumerate(_utf8(path).replace("\t", " ").split("\n"), 1)
    lines = [(number, text) for number, line in numbered if (text := line.strip(" "))]
    dim = _take_header(lines, path)
    parts = [_parse(lines[at : at + CHUNK], dim, path) for at in range(0, len(lines), CHUNK)]
    words = [word for some, _ in parts for word in some]
    vectors = np.concatenate([numbers for _, numbers in parts])
    if len(bad := np.flatnonzero(~(abs(vectors) < 1e15).all(1))):
        raise InputError.at(path, lines[bad[0]][0], "a number here is not finite, or is huge.")
    first = sorted({word: index for index, word in reversed(list(enumerate(words)))}.values())
    repeats = len(words) - len(first)
    notes = [f"{path}: left out {repeats:,} line(s) that repeat a word."] if repeats else []
    meta = {"words": [words[index] for index in first], "notes": notes}
    return Checkpoint({"vectors": vectors[first] if repeats else vectors}, meta)


def _utf8(path: Path) -> str:
    try:
        return read_text(path)
    except InputError as error:
        if not error.line:
            raise
        # The usual advice is --encoding, which is for data and not for a model.
        raise InputError.at(path, error.line, "a file of vectors must be UTF-8 text.") from None


def _take_header(lines: list[Line], path: Path) -> int:
    """Remove word2vec's first line, if it is there. Returns the number of dimensions."""
    if not lines:
        raise InputError(f"{path} holds no word vectors.")
    if not (header := re.fullmatch(r"([1-9]\d{0,9}) +([1-9]\d{0,9})", lines[0][1])):
        return max(1, len(re.split(" +", lines[0][1])) - 1)
    number, _ = lines.pop(0)
    if int(header[1]) != len(lines):
        cause = f"this promises {int(header[1]):,} words, and {len(lines):,} follow."
        raise InputError.at(path, number, cause)
    return int(header[2])


def _parse(lines: list[Line], dim: int, path: Path) -> tuple[list[str], Floats]:
    words, _, rests = zip(*(text.partition(" ") for _, text in lines), strict=True)
    try:
        numbers = np.loadtxt([rest or "?" for rest in rests], np.float32, comments=None, ndmin=2)
        if numbers.shape == (len(lines), dim):
            return list(words), numbers
    except ValueError:
        pass  # line by line, to name the fault or to allow a word with spaces in it
    rows = [_parse_line(number, text, dim, path) for number, text in lines]
    return [word for word, _ in rows], np.array([vector for _, vector in rows], np.float32)


def _parse_line(number: int, text: str, dim: int, path: Path) -> tuple[str, list[float]]:
    fields = re.split(" +", text)
    vector: list[float] = []
    while len(fields) > 1:
        try:
            vector.append(float(fields[-1]))
        except ValueError:
            break
        fields.pop()
    if len(vector) != dim:
        cause = (
            f"expected a word and {dim} number(s), but {len(vector)} follow {quoted(fields[-1])}."
        )
        raise InputError.at(path, number, f"{cause} Is this a GloVe or word2vec text file?")
    return " ".join(fields), vector[::-1]


def looks_like_vectors(path: Path) -> bool:
    """Whether the second line of a file is a word and then only numbers."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            lines = [line for line in file.read(1 << 16).splitlines() if line.strip()]
    except (OSError, EOFError, zlib.error):  # a folder, or something that its reader will explain
        return False
    return len(lines) > 1 and bool(re.fullmatch(rb"\S+([ \t]+-?\d[\d.e+-]*){2,}\s*", lines[1]))
