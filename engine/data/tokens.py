"""The pieces of a text, and the words that they make up."""

from collections.abc import Sequence
from dataclasses import dataclass

from nlplab.engine.data.language import split_words


@dataclass(frozen=True)
class Tokens:
    pieces: list[str]
    words: list[str]
    starts: list[int]  # each word's first piece

    @classmethod
    def single(cls, *pieces: str) -> "Tokens":
        """Pieces that are a word each, such as special tokens."""
        return cls(list(pieces), list(pieces), list(range(len(pieces))))

    @classmethod
    def of(cls, text: str, pieces: Sequence[str], spans: Sequence[tuple[int, int]]) -> "Tokens":
        """Pieces with their character spans in `text`. One with an empty span stands alone."""
        word_starts, at = set(), 0
        for word in split_words(text):
            word_starts.add(at := text.find(word, at))
            at += len(word)
        starts: list[int] = []
        after_special = True
        for index, (start, end) in enumerate(spans):
            first_letter = end - len(text[start:end].lstrip())
            if first_letter in word_starts or start == end or after_special:
                starts.append(index)
            after_special = start == end
            if not after_special:  # a lone space or a character's first byte has begun the word
                word_starts.discard(first_letter)
        words = [
            text[spans[first][0] : spans[after - 1][1]].strip() or pieces[first]
            for first, after in zip(starts, [*starts[1:], len(spans)], strict=False)
        ]
        return cls(list(pieces), words, starts)

    def __add__(self, other: "Tokens") -> "Tokens":
        starts = self.starts + [len(self.pieces) + start for start in other.starts]
        return Tokens(self.pieces + other.pieces, self.words + other.words, starts)
