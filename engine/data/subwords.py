"""The byte-pair encoding of `bpe.py` for whole texts, some 70 times as fast by `tokenizers`.

A piece keeps the space before it, and a character that was not learnt is spelt as its UTF-8
bytes, so decoding gives back exactly the text that was encoded.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from nlplab.engine.data import bpe
from nlplab.engine.data.language import HAN, segment_chinese
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.files import valid_text

SPACE = "▁"  # how a piece's space is shown
_SWAP = str.maketrans(f" {SPACE}", f"{SPACE} ")
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
_MARKS = r"!-@\[-`{-\xbf\u2000-\u206f\u3000-\u3004\u3008-\u303f\uff00-\uff20"
_LETTER = rf"[^\s\d{_MARKS}{HAN.pattern[1:-1]}]"
# Merges never cross these chunks. They are bounded, so that no line makes learning slow.
CHUNK = re.compile(rf"[ '’]?{_LETTER}{{1,48}}| ?{HAN.pattern}{{1,48}}| ?\d{{1,8}}| ?\S|\s")


def chunks(text: str) -> list[str]:
    """A first word gets a space too, and so is the same piece as elsewhere. Chinese needs none."""
    return CHUNK.findall(text if not text or HAN.match(text) else " " + text)


def shown(piece: str) -> str:
    return piece.replace(" ", SPACE)


def _swapped(text: str) -> str:
    """There and back again: a plain version is promised words without spaces."""
    return text.translate(_SWAP)


@dataclass(frozen=True)
class Merge:
    rank: int  # how early it was learnt, from 0
    left: str
    right: str


@dataclass(frozen=True)
class MergeStep:
    merge: Merge | None  # None at the start
    pieces: list[str]
    made: list[int]  # the pieces that this merge made


def merge_steps(words: list[list[str]], merges: Sequence[bpe.Pair]) -> list[MergeStep]:
    """From letters to pieces: each step makes the earliest-learnt merge that fits."""
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    steps = [MergeStep(None, [piece for word in words for piece in word], [])]
    while fitting := [ranks[p] for word in words for p in pairwise(word) if p in ranks]:
        left, right = merges[min(fitting)]
        words = [bpe.merge(word, (left, right)) for word in words]
        pieces = [piece for word in words for piece in word]
        made = [index for index, piece in enumerate(pieces) if piece == left + right]
        steps.append(MergeStep(Merge(min(fitting), left, right), pieces, made))
    return steps


class Subwords:
    """Ids are the `specials`, the 256 bytes, the `letters`, then what the `merges` make."""

    def __init__(
        self, specials: Sequence[str], letters: str, merges: Sequence[Sequence[str]]
    ) -> None:
        self.specials, self.letters = list(specials), letters
        self.merges = [(left, right) for left, right in merges]
        learnt = dict.fromkeys([*letters, *(left + right for left, right in self.merges)])
        self.pieces = [*specials, *BYTES, *learnt]
        self._bytes = [b""] * len(specials) + [bytes([byte]) for byte in range(256)]
        self._bytes += [piece.encode() for piece in learnt]
        self._ids = {piece: index for index, piece in enumerate(self.pieces)}
        model = models.BPE(self._ids, self.merges, byte_fallback=True)

        @lru_cache(maxsize=1 << 18)
        def encode_chunk(chunk: str) -> list[int]:
            return [token.id for token in model.tokenize(valid_text(chunk))]

        self._encode_chunk = encode_chunk

    @classmethod
    def learn(cls, texts: Iterable[str], size: int, specials: Sequence[str]) -> "Subwords":
        """At most `size` pieces besides the specials and bytes; fewer if the texts are short."""
        counts = Counter(chunk for text in texts for chunk in chunks(text) if chunk != "\n")
        # Chinese has no spaces to keep a merge inside its word, so it is learnt from segments.
        for chunk in [chunk for chunk in counts if HAN.match(chunk[-1])]:
            count, words = counts.pop(chunk), segment_chinese(chunk)
            for word in [" ", *words] if chunk[0] == " " else words:
                counts[word] += count
        seen: Counter[str] = Counter()
        for chunk, count in counts.items():
            for letter in chunk:
                seen[letter] += count
        # One byte costs no more than one letter, but a letter seen once is not worth a vector.
        common = [letter for letter, count in seen.items() if count > 1 or len(seen) < size / 2]
        letters = sorted(sorted(common, key=lambda letter: (-seen[letter], letter))[:size])
        unknown = dict.fromkeys(map(ord, seen.keys() - set(letters)), "\n")
        runs: Counter[str] = Counter()  # of the letters that were kept
        for chunk, count in counts.items():
            for run in chunk.translate(unknown).split("\n"):
                runs[run] += count
        if bpe.learn_merges.is_replaced:
            word_counts = {_swapped(run): count for run, count in runs.items() if run.strip()}
            merges = bpe.learn_merges(word_counts, size - len(letters))
            return cls(specials, "".join(letters), [[*map(_swapped, pair)] for pair in merges])
        return cls(specials, "".join(letters), _learn_by_library(runs, size))

    def to_json(self) -> dict[str, Any]:
        """`Subwords(**this)` makes it again."""
        merges = [list(pair) for pair in self.merges]
        return {"specials": self.specials, "letters": self.letters, "merges": merges}

    def __len__(self) -> int:
        return len(self.pieces)

    def encode(self, text: str) -> list[int]:
        """Never gives a special's id: a typed `[CLS]` is ordinary text."""
        encode = self._encode_plainly if bpe.encode.is_replaced else self._encode_chunk
        return [index for chunk in chunks(text) for index in encode(chunk)]

    @cached_property
    def _swapped_merges(self) -> list[bpe.Pair]:
        return [(_swapped(left), _swapped(right)) for left, right in self.merges]

    def _encode_plainly(self, chunk: str) -> list[int]:
        pieces: Iterable[str] = valid_text(chunk)
        if len(chunk) > 1:  # a lone tab or newline is no word
            pieces = map(_swapped, bpe.encode(_swapped(valid_text(chunk)), self._swapped_merges))
        spelt = ([piece] if piece in self._ids else self._spell(piece) for piece in pieces)
        return [self._ids[part] for parts in spelt for part in parts]

    def decode(self, ids: Iterable[int]) -> str:
        return self._join(ids).decode(errors="replace").removeprefix(" ")

    def piece(self, index: int) -> str:
        return shown(self.pieces[index])

    def spans(self, ids: Sequence[int]) -> list[tuple[int, int]]:
        """Each piece's characters in `decode(ids)`. The bytes of one character share its span."""
        data = self._join(ids)
        # How many characters have begun by the end of each byte, less the added space.
        begun = list(accumulate((byte & 0xC0 != 0x80 for byte in data), initial=0))
        shift = data.startswith(b" ")
        edges = accumulate((len(self._bytes[index]) for index in ids), initial=0)
        return [
            (max(0, begun[min(start + 1, end)] - (start < end) - shift), max(0, begun[end] - shift))
            for start, end in pairwise(edges)
        ]

    def tokens(self, ids: Sequence[int]) -> Tokens:
        """Labels for a heatmap."""
        return Tokens.of(self.decode(ids), [self.piece(index) for index in ids], self.spans(ids))

    def merge_steps(self, text: str) -> list[MergeStep]:
        return merge_steps([self._spell(valid_text(chunk)) for chunk in chunks(text)], self.merges)

    def _spell(self, chunk: str) -> list[str]:
        return [
            piece
            for letter in chunk
            for piece in (
                [letter] if letter in self.letters else [BYTES[b] for b in letter.encode()]
            )
        ]

    def _join(self, ids: Iterable[int]) -> bytes:
        return b"".join(map(self._bytes.__getitem__, ids))


def _learn_by_library(word_counts: Counter[str], size: int) -> list[list[str]]:
    """`size` counts the letters as well as the merges."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.CharDelimiterSplit("\n")
    tokenizer.train_from_iterator(
        (f"{word}\n" * count for word, count in word_counts.items()),
        trainers.BpeTrainer(vocab_size=size, min_frequency=2, show_progress=False),
    )
    merges: list[list[str]] = json.loads(tokenizer.to_str())["model"]["merges"]
    return merges
