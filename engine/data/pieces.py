"""Text to subword ids and back, for a model of ours or one from Hugging Face."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tokenizers import Tokenizer

from nlplab.engine.data.corpus import UNKNOWN
from nlplab.engine.data.language import HAN, half_width, simplified
from nlplab.engine.data.spelling import Spelling
from nlplab.engine.data.subwords import BYTES, MergeStep, Subwords, shown
from nlplab.engine.files import valid_text
from nlplab.engine.messages import _

MASK = "[MASK]"
SPECIALS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", MASK)
LETTER = rf"[^\s\d!-@\[-`{{-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uff20{HAN.pattern[1:-1]}]"
_WORD = re.compile(rf"{LETTER}+|\d+|{'|'.join(map(re.escape, (*SPECIALS, UNKNOWN)))}|\S")

Span = tuple[int, int]


@dataclass(frozen=True)
class Split:
    ids: list[int]
    spans: list[Span]  # each piece's characters in the text


@dataclass(frozen=True, slots=True)
class Row:
    """One input, with its special tokens."""

    ids: list[int]
    second_at: int  # where the second text starts; the length, if there is none


@dataclass(frozen=True)
class RowLayout:
    """The special tokens around the texts: for BERT, [CLS] a [SEP] b [SEP]."""

    before: list[int]
    between: list[int]
    after: list[int]

    def row(self, first: list[int], second: list[int] | None = None) -> Row:
        if second is None:
            ids = self.before + first + self.after
            return Row(ids, len(ids))
        opening = self.before + first + self.between
        return Row(opening + second + self.after, len(opening))

    def room(self, tokens: int, pair: bool) -> int:
        """How many of `tokens` are left for text."""
        return tokens - len(self.row([], [] if pair else None).ids)


class Cutter(ABC):
    """The part of a vocabulary that makes a model's inputs."""

    layout: RowLayout

    @abstractmethod
    def split(self, texts: Sequence[str]) -> list[Split]:
        """A typed [MASK] or [SEP] is that token."""

    @abstractmethod
    def ids(self, texts: Sequence[str]) -> list[list[int]]: ...


class Pieces(Cutter):
    specials: set[int]
    mask: int | None
    unknown: set[int]  # what stands for text that the vocabulary lacks

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def piece(self, index: int) -> str: ...

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    def labels(self, ids: Sequence[int]) -> list[str]:
        """The pieces of a text."""
        return [self.piece(index) for index in ids]

    def word(self, index: int) -> str:
        """The piece as it would stand in a sentence."""
        return self.piece(index)

    @property
    def is_chinese(self) -> bool:
        """Whether it was made for Chinese: a multilingual vocabulary is several times larger."""
        return len(self) < 25_000 and self.unknown.isdisjoint(self.ids(["的一是不了人"])[0])

    def misfit(self, texts: Sequence[str]) -> list[str]:
        """A warning, if this vocabulary was not made for the language of `texts`."""
        ids = [index for row in self.ids(texts[:: len(texts) // 500 + 1]) for index in row]
        share = sum(index in self.unknown for index in ids) / max(1, len(ids))
        if share < 0.25:
            return []
        message = _(
            "The model's vocabulary lacks {share:.0%} of this text. For Chinese there is bert-zh; "
            "`nlplab train bert` learns any language."
        )
        return [message.format(share=share)]


def pieces_from_json(stored: dict[str, Any]) -> Pieces:
    return _from_text(json.dumps(stored))


@lru_cache(maxsize=4)  # a run's checkpoints share one vocabulary
def _from_text(text: str) -> Pieces:
    stored = json.loads(text)
    if "tokenizer" in stored:
        return HubPieces(Tokenizer.from_str(stored["tokenizer"]), stored["roles"])
    folds, simplifies = stored.pop("folds", False), stored.pop("simplifies", False)
    return OwnPieces(UncasedSubwords(**stored), folds, simplifies)


def _spaced(words: Iterable[str]) -> str:
    return "".join(word if HAN.match(word) else f" {word}" for word in words).lower().lstrip()


class UncasedSubwords(Subwords):
    """As in BERT, case is dropped, punctuation stands alone and so does a Chinese character."""

    def merge_steps(self, text: str) -> list[MergeStep]:
        return super().merge_steps(_spaced(_WORD.findall(text)))


class OwnPieces(Pieces):
    """It `folds` full-width letters and digits to half-width, unless release 0.1 learnt it."""

    def __init__(
        self, subwords: UncasedSubwords, folds: bool = True, simplifies: bool = False
    ) -> None:
        self.subwords, self.folds, self.simplifies = subwords, folds, simplifies
        _, unknown, start, separator, self.mask = range(len(SPECIALS))
        self.layout = RowLayout([start], [separator], [separator])
        self.specials = set(range(len(SPECIALS)))
        self.unknown = set(range(len(SPECIALS), len(SPECIALS) + len(BYTES)))
        self._known = {word: [index] for index, word in enumerate(SPECIALS)} | {UNKNOWN: [unknown]}

    @classmethod
    def learn(cls, texts: Sequence[str], size: int, simplify: bool = False) -> "OwnPieces":
        sample = texts[:: sum(map(len, texts)) // 8_000_000 + 1]
        counts: Counter[str] = Counter()
        for text in map(half_width, sample):  # one at a time: a list of every word takes 100 MB
            counts.update(_WORD.findall(simplified(text) if simplify else text))
        words = (
            (f"{word}\n" if HAN.match(word) else f" {word}").lower() * count
            for word, count in counts.items()
            if word not in (*SPECIALS, UNKNOWN)
        )
        learnt = Subwords.learn((text.lstrip() for text in words), size, SPECIALS)
        return cls(UncasedSubwords(**learnt.to_json()), simplifies=simplify)

    def __len__(self) -> int:
        return len(self.subwords)

    def _folded(self, texts: Sequence[str]) -> Iterable[str]:
        """Character for character, so that spans hold for the texts as typed."""
        folded = map(half_width, texts) if self.folds else texts
        return map(simplified, folded) if self.simplifies else folded

    def _encode(self, word: str) -> list[int]:
        if word not in self._known:
            self._known[word] = self.subwords.encode(word.lower())
        return self._known[word]

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        known, encode = self._known.get, self._encode
        rows = map(_WORD.findall, self._folded(texts))
        return [[index for word in row for index in known(word) or encode(word)] for row in rows]

    def split(self, texts: Sequence[str]) -> list[Split]:
        splits = [Split([], []) for _ in texts]
        for text, split in zip(self._folded(texts), splits, strict=True):
            for word in _WORD.finditer(text):
                ids, (start, end) = self._encode(word[0]), word.span()
                split.ids.extend(ids)
                inside = self.subwords.spans(ids) if len(ids) > 1 else [(0, end - start)]
                for first, last in inside:  # lower case can be longer, and a bare space is empty
                    first = min(start + first, end - 1)
                    split.spans.append((first, max(first + 1, min(start + last, end))))
        return splits

    def piece(self, index: int) -> str:
        """In BERT's own spelling, where ## marks the middle of a word."""
        piece = self.subwords.pieces[index]
        if index in self.specials or index in self.unknown or HAN.match(piece):
            return piece
        return piece[1:] or "▁" if piece.startswith(" ") else f"##{piece}"

    def to_json(self) -> dict[str, Any]:
        flags = {"folds": self.folds, "simplifies": self.simplifies}
        return self.subwords.to_json() | {name: True for name in flags if flags[name]}


class HubPieces(Pieces):
    """`roles` names the tokenizer's mask, unknown and end tokens, where it has them."""

    def __init__(self, tokenizer: Tokenizer, roles: dict[str, str]) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer, self.roles, self.spelling = tokenizer, roles, Spelling(tokenizer)
        found = {role: tokenizer.token_to_id(token) for role, token in roles.items()}
        ids = {role: index for role, index in found.items() if index is not None}
        self.mask, self.unknown = ids.get("mask"), {ids.get("unk", -1)} - {ids.get("eos", -1)}
        if self.mask is not None:  # a BERT of ours, exported, spells what it lacks in bytes
            self.unknown |= {n for n in map(tokenizer.token_to_id, BYTES) if n is not None}
        added = tokenizer.get_added_tokens_decoder()
        self.specials = {index for index, token in added.items() if token.special}
        pair = tokenizer.encode("a", "b")
        first, second = ([i for i, s in enumerate(pair.sequence_ids) if s == n] for n in (0, 1))
        # GPT-2 puts nothing between two texts.
        between = pair.ids[first[-1] + 1 : second[0]] or [ids[k] for k in ids if k == "eos"]
        self.layout = RowLayout(pair.ids[: first[0]], between, pair.ids[second[-1] + 1 :])

    def __len__(self) -> int:
        return int(self.tokenizer.get_vocab_size())

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        valid = list(map(valid_text, texts))
        encoded = self.tokenizer.encode_batch_fast(valid, add_special_tokens=False)
        return [each.ids for each in encoded]

    def split(self, texts: Sequence[str]) -> list[Split]:
        valid = list(map(valid_text, texts))
        encoded = self.tokenizer.encode_batch(valid, add_special_tokens=False)
        return [Split(each.ids, each.offsets) for each in encoded]

    def piece(self, index: int) -> str:
        if self.spelling.byte_level:  # it stores a space as Ġ, and 果 as æŀľ
            return self.spelling.label(index)
        return shown(self.tokenizer.id_to_token(index) or f"<{index}>")

    def labels(self, ids: Sequence[int]) -> list[str]:
        return self.spelling.labels(ids) if self.spelling.byte_level else super().labels(ids)

    def word(self, index: int) -> str:
        text = self.tokenizer.decode([index], skip_special_tokens=False).strip()
        return text if text and "\ufffd" not in text else self.piece(index)

    def to_json(self) -> dict[str, Any]:
        return {"tokenizer": self.tokenizer.to_str(), "roles": self.roles}
