"""How much of a text a base model's vocabulary knows, and which base would suit it better."""

from collections.abc import Sequence
from dataclasses import dataclass

from nlplab.engine.data.batching import spread
from nlplab.engine.data.language import half_width, main_script
from nlplab.engine.data.pieces import Pieces
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.errors import InputError
from nlplab.engine.hub.names import HUB_LAB
from nlplab.engine.labs.finetune.lab import RANDOM, STARTER
from nlplab.engine.messages import _
from nlplab.engine.models import excuse, find_model
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.starters import starter_for

CHINESE_STARTER = "bert-zh"
CHINESE = "hf:google-bert/bert-base-chinese"
MULTILINGUAL = "hf:distilbert/distilbert-base-multilingual-cased"
ENGLISH = "hf:google/bert_uncased_L-2_H-128_A-2"
SAMPLE, SAMPLE_LENGTH = 400, 1000  # texts, and characters of each
ENOUGH = 0.9  # of the characters
# With more pieces than these for a word, or for a Chinese character, a piece means little.
WORD_FRAGMENTS, CHARACTER_FRAGMENTS = 2.6, 1.5
ENGLISH_WORDS = {"the", "a", "of", "and", "to", "is", "it", "this", "i", "you", "was", "not"}


@dataclass(frozen=True)
class Coverage:
    known: float  # the share of the characters that are in no unknown piece
    pieces_per_word: float  # or per character, in Chinese
    chinese: bool
    english: bool

    @property
    def suits(self) -> bool:
        most = CHARACTER_FRAGMENTS if self.chinese else WORD_FRAGMENTS
        return self.known >= ENOUGH and self.pieces_per_word < most

    @property
    def better_bases(self) -> list[str]:
        """For this text's language. `random` learns a vocabulary of its own where it must."""
        if self.chinese:
            return [CHINESE_STARTER, CHINESE, MULTILINGUAL, RANDOM]
        return [ENGLISH, MULTILINGUAL] if self.english else [MULTILINGUAL, RANDOM]

    def describe(self, base: str) -> str:
        if self.known < ENOUGH:
            message = _(
                "{base} knows {known}% of this text's characters, and cannot read the rest."
            )
        elif self.chinese:
            message = _(
                "{base} knows {known}% of this text's characters, and cuts a character into "
                "{pieces:.1f} pieces on average."
            )
        else:
            message = _(
                "{base} knows {known}% of this text's characters, and cuts a word into "
                "{pieces:.1f} pieces on average."
            )
        return message.format(base=base, known=int(100 * self.known), pieces=self.pieces_per_word)


def measure(pieces: Pieces, texts: Sequence[str]) -> Coverage:
    sample = [half_width(text[:SAMPLE_LENGTH]) for text in spread(texts, SAMPLE)]
    splits, unknown = pieces.split(sample), 0
    for text, split in zip(sample, splits, strict=True):
        pairs = zip(split.ids, split.spans, strict=True)
        places = {at for index, span in pairs if index in pieces.unknown for at in range(*span)}
        unknown += sum(not text[at].isspace() for at in places)
    joined = " ".join(sample)
    words, script = joined.lower().split(), main_script(joined)
    characters = max(1, sum(map(len, joined.split())))
    spaced = script == "Latin" or characters < 12 * len(words)
    units = len(words) if spaced and script != "Han" else characters
    return Coverage(
        known=1 - unknown / characters,
        pieces_per_word=sum(len(split.ids) for split in splits) / max(1, units),
        chinese=script == "Han",
        english=sum(word in ENGLISH_WORDS for word in words) > 0.08 * len(words),
    )


def starter_base(texts: Sequence[str]) -> str:
    return starter_for(" ".join(text[:50] for text in spread(texts, 200)), STARTER)


def find_base(spec: str) -> Model:
    model = find_model(spec)
    if model.lab != HUB_LAB and (why_not := excuse(model, OpenEncoder)):
        raise InputError(why_not)
    return model
