"""From tokens back to text, where a token may hold only some of a character's bytes."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter

from tokenizers import Tokenizer
from tokenizers.decoders import ByteLevel

from nlplab.engine.data.language import HAN
from nlplab.engine.data.subwords import BYTES, SPACE, Merge, MergeStep, merge_steps, shown
from nlplab.engine.files import valid_text

# GPT-2 stores a byte as a letter: a printable one as itself, and the rest as those from 256 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = sorted(set(range(256)) - set(_PRINTABLE))
BYTE_OF = {chr(b): b for b in _PRINTABLE} | {chr(256 + n): b for n, b in enumerate(_OTHERS)}

_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as Python escapes one that is in no character
_EXTREMES = b"\x80", b"\xbf"  # of the bytes that go on with a character
_Reader = codecs.getincrementaldecoder("utf-8")


class Spelling:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.byte_level = isinstance(tokenizer.decoder, ByteLevel)
        self.added = tokenizer.get_added_tokens_decoder()

    def __len__(self) -> int:
        return int(self.tokenizer.get_vocab_size())

    def bytes_of(self, token: int) -> bytes:
        stored: str = self.tokenizer.id_to_token(token) or ""  # a model may have spare rows
        if token in self.added:
            return stored.encode()
        if self.byte_level:
            return bytes(map(BYTE_OF.__getitem__, stored))
        if stored in BYTES:
            return bytes([BYTES.index(stored)])
        return stored.replace(SPACE, " ").encode()

    def join(self, ids: Sequence[int]) -> bytes:
        return b"".join(map(self.bytes_of, ids))

    def text(self, ids: Sequence[int]) -> str:
        """Bytes that make no character, as when the last is cut short, are left out."""
        return self.join(ids).decode(errors="ignore")

    def groups(self, ids: Sequence[int]) -> Iterator[tuple[str, int]]:
        """The shortest runs of tokens that split no character: each one's text and length."""
        reader, text, count = _Reader("surrogateescape"), "", 0
        for index, token in enumerate(ids, 1):
            text += reader.decode(self.bytes_of(token), final=index == len(ids))
            count += 1
            if not reader.getstate()[0]:
                yield _with_bytes_named(text), count
                text, count = "", 0

    def labels(self, ids: Sequence[int]) -> list[str]:
        """One for each token. Those that share a character all show it whole: 果¹ 果² 果³."""
        data = [self.bytes_of(token) for token in ids]
        owners = [index for index, own in enumerate(data) for _ in own]  # of each byte
        labels, at = [""] * len(ids), 0
        for character in b"".join(data).decode(errors="surrogateescape"):
            size = len(character.encode(errors="surrogateescape"))
            sharing = dict.fromkeys(owners[at : at + size])
            for mark, index in zip("¹²³⁴" if len(sharing) > 1 else [""], sharing, strict=False):
                labels[index] += character + mark
            at += size
        return [_visible(label) or f"<{token}>" for label, token in zip(labels, ids, strict=True)]

    def label(self, token: int) -> str:
        return self.labels([token])[0]

    def candidate(self, token: int, after: Sequence[int] = ()) -> str:
        """With the character that it would complete `after` those tokens. If it would leave a
        Chinese one unfinished, with the first and last that this could become: 苀…苿."""
        reader, data = _Reader("surrogateescape"), self.bytes_of(token)
        if data and data[0] & 0xC0 == 0x80:  # it goes on with a character
            reader.decode(self.join(after[-3:]))
        text, begun = reader.decode(data), reader.getstate()[0]
        if _STRAY_BYTE.match(text):
            return self.label(token)
        if begun:
            first, last = (begun.ljust(3, end).decode(errors="replace") for end in _EXTREMES)
            is_chinese = HAN.match(first) and HAN.match(last)
            text += f"{first}…{last}" if is_chinese else begun.decode(errors="surrogateescape")
        return _visible(text) or self.label(token)

    @cached_property
    def _merges(self) -> list[tuple[str, str]]:
        stored = json.loads(self.tokenizer.to_str())["model"]["merges"]
        return [(left, right) for left, right in stored]

    def merge_steps(self, text: str) -> list[MergeStep]:
        """From bytes to tokens, for a byte-level tokenizer."""

        @cache
        def spelt(piece: str) -> str:
            return self.label(self.tokenizer.token_to_id(piece) or 0).replace(SPACE, " ")

        encoded, words = self.tokenizer.encode(valid_text(text), add_special_tokens=False), []
        for _, members in groupby(zip(encoded.word_ids, encoded.ids, strict=True), itemgetter(0)):
            ids = [token for _, token in members]
            word = "".join(self.tokenizer.id_to_token(token) or "" for token in ids)
            words.append([word] if ids[0] in self.added else list(word))
        steps = []
        for step in merge_steps(words, self._merges):
            made = step.merge
            merge = made and Merge(made.rank, spelt(made.left), spelt(made.right))
            steps.append(MergeStep(merge, list(map(spelt, step.pieces)), step.made))
        return steps


def _with_bytes_named(text: str) -> str:
    return _STRAY_BYTE.sub(lambda stray: BYTES[ord(stray[0]) - 0xDC00], text)


def _visible(text: str) -> str:
    return shown(_with_bytes_named(text)).replace("\n", "↵").replace("\t", "⇥")
