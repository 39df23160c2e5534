"""A GPT's tokens. Characters and BPE are both merges of bytes, as in GPT-2, so any text can be
read: a character that was never seen is spelt in its bytes."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.batching import spread
from nlplab.engine.data.cache import cached
from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.data.spelling import BYTE_OF
from nlplab.engine.data.stream import Stream

END = "<|endoftext|>"  # in a text, it ends one document and begins the next
LETTER_OF = {byte: letter for letter, byte in BYTE_OF.items()}
LINE_BREAK = LETTER_OF[ord("\n")]
MOST_CHARACTERS = 8000  # rarer ones are spelt in bytes
LEARNT_FROM = 4_000_000  # characters
PART = 20_000  # characters that are encoded at a time
# BPE never merges across these. A line break stands alone, so that it can end an item.
WORDS = (
    r"'(?:s|t|re|ve|m|ll|d)(?!\p{L})| ?\p{Han}{1,8}| ?[\p{L}\p{M}&&\P{Han}]{1,32}| ?\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{M}\p{N}]{1,8}|[^\S\n]{1,16}(?!\S)|\s"
)


@dataclass(frozen=True)
class Vocabulary:
    pieces: HubPieces
    start: int  # what is read before a text, where something must be
    end: int  # writing it finishes a text
    unseen: tuple[int, ...] = ()  # never in the training text, so never written

    def __len__(self) -> int:
        return len(self.pieces)

    @property
    def items(self) -> bool:
        """Whether a text is one line, which a line break begins and ends."""
        return bool(self.pieces.layout.before) and self.pieces.spelling.text([self.start]) == "\n"

    @classmethod
    def of(cls, tokenizer: Tokenizer, items: bool, seen: Sequence[int]) -> "Vocabulary":
        end, line_break = tokenizer.get_vocab_size() - 1, ord("\n")
        if items:
            tokenizer.post_processor = processors.TemplateProcessing(
                single=[LINE_BREAK, "$A"],
                pair=[LINE_BREAK, "$A", LINE_BREAK, "$B"],
                special_tokens=[(LINE_BREAK, line_break)],
            )
        unseen = tuple(sorted(set(range(tokenizer.get_vocab_size())) - set(seen)))
        start = line_break if items or end in unseen else end
        if start in unseen:  # the text is one line
            start = ord(" ")
        pieces = HubPieces(tokenizer, {"eos": END})
        return cls(pieces, start, line_break if items else end, unseen)

    def to_json(self) -> dict[str, Any]:
        tokens = {"start": self.start, "end": self.end, "unseen": list(self.unseen)}
        return {"tokenizer": self.pieces.tokenizer.to_str(), **tokens}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Vocabulary":
        pieces = _pieces(stored["tokenizer"])
        return cls(pieces, stored["start"], stored["end"], tuple(stored["unseen"]))


@lru_cache(maxsize=4)  # a run's checkpoints share one
def _pieces(stored: str) -> HubPieces:
    return HubPieces(Tokenizer.from_str(stored), {"eos": END})


def learn_characters(texts: Sequence[str]) -> Tokenizer:
    """The only merges are those that make a character of its bytes."""
    counts = Counter("".join(texts))
    merges: dict[tuple[str, str], None] = {}
    for character in sorted(character for character, _ in counts.most_common(MOST_CHARACTERS)):
        letters = "".join(LETTER_OF[byte] for byte in character.encode())
        merges |= dict.fromkeys((letters[:n], letters[n]) for n in range(1, len(letters)))
    return _tokenizer(list(merges), r"[\s\S]{1,64}")


def learn_bpe(texts: Sequence[str], size: int) -> Tokenizer:
    """At most `size` tokens; fewer if the text is short."""
    merges = cached(_learn_merges, texts, size).meta["merges"]
    return _tokenizer([(left, right) for left, right in merges], WORDS)


def _learn_merges(texts: Sequence[str], size: int) -> Checkpoint:
    learner = _tokenizer([], WORDS)
    sample = spread(texts, max(1, len(texts) * LEARNT_FROM // sum(map(len, texts))))
    trainer = trainers.BpeTrainer(
        vocab_size=size - 1, min_frequency=2, initial_alphabet=list(BYTE_OF), show_progress=False
    )
    parts = (part for text in sample for part in text[:LEARNT_FROM].split(END))
    learner.train_from_iterator(parts, trainer)
    return Checkpoint({}, {"merges": json.loads(learner.to_str())["model"]["merges"]})


def _tokenizer(merges: list[tuple[str, str]], words: str) -> Tokenizer:
    """Tokens 0 to 255 are the bytes. Then come the merges, and last the end of a text."""
    pieces = dict.fromkeys([*(LETTER_OF[byte] for byte in range(256)), *map("".join, merges)])
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(words), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([END])
    return tokenizer


def stream_of(tokenizer: Tokenizer, texts: Sequence[str]) -> Stream:
    return Stream(**cached(_cut, tokenizer, texts).weights)


def _cut(tokenizer: Tokenizer, texts: Sequence[str]) -> Checkpoint:
    def encode(text: str) -> list[int]:
        """In parts, since the library keeps some 100 bytes for each token."""
        parts = (tokenizer.encode(part, add_special_tokens=False) for part in _parts(text))
        return [token for part in parts for token in part.ids]

    stream = Stream.of([texts], lambda passages: [encode(text) for text in passages])
    return Checkpoint(vars(stream), {})


def _parts(text: str) -> Iterator[str]:
    """Cut before a line's end, or else before a space, where no token reaches across."""
    start = 0
    while len(text) - start > PART:
        cuts = (text.rfind(mark, start + 1, start + PART) for mark in "\n ")
        end = next((cut for cut in cuts if cut > 0), start + PART)
        yield text[start:end]
        start = end
    yield text[start:]
