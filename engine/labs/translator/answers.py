"""How a translator answers the protocols. What needs torch loads late."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from nlplab.engine.data.familiar import is_familiar, words_in
from nlplab.engine.data.language import half_width, main_script, simplified
from nlplab.engine.data.subwords import MergeStep, Subwords
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.inspect.memory import Memory
from nlplab.engine.inspect.protocols import (
    Generates,
    HasGates,
    HasPositions,
    Heads,
    KnowsWords,
    Merges,
    SwitchesHeads,
    Walks,
)
from nlplab.engine.inspect.recorded import Observed, Recorded
from nlplab.engine.inspect.results import Translation
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.results import Position, SampleTranslation
from nlplab.engine.labs.translator.samples import EVERYDAY, example_pairs
from nlplab.engine.labs.translator.sentence import generation, quick_attention, written_for
from nlplab.engine.labs.translator.translator import Translator, load_translator
from nlplab.engine.labs.translator.vocabulary import Vocabulary, vocabulary_in
from nlplab.engine.messages import N_

EXAMPLE = Pair("我昨天在图书馆看到了你的朋友。", "I saw your friend at the library yesterday.")
LACKS: dict[str, tuple[type, ...]] = {
    "transformer": (HasGates,),
    "nat": (HasGates, Generates),
    "lstm": (HasPositions, Walks),
    "lstm-plain": (HasPositions, Walks, SwitchesHeads),
}


class OpenTranslator(Recorded, Generates, Merges, HasPositions, HasGates, KnowsWords):
    lacking = N_("{model} is no translator.")
    starter = Recorded.starter
    stacks = ("decoder", "encoder")

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """What the user types is always folded. Only scores keep to how the model was trained."""
        return replace(vocabulary_in(self.model.load(), self.model), folds=True)

    @cached_property
    def translator(self) -> Translator:
        return replace(load_translator(self.model), vocabulary=self.vocabulary)

    def lacks(self, protocol: type) -> bool:
        if protocol is KnowsWords:
            return not self.vocabulary.familiar
        return protocol in LACKS[self.model.settings(TranslatorSettings).arch]

    def example(self) -> str:
        if not self.model.is_starter:
            with suppress(InputError):  # its data may have gone
                return self.example_pairs("dev")[:3][-1].source
        return self._its_way(EXAMPLE).source

    def _its_way(self, chinese_first: Pair) -> Pair:
        chinese, english = chinese_first
        return Pair(english, chinese) if self.vocabulary.scripts[1] == "Han" else chinese_first

    def unfamiliar(self, text: str) -> list[str]:
        read = simplified(half_width(text)) if self.vocabulary.simplifies else half_width(text)
        familiar = set(self.vocabulary.familiar)
        words = [word for word in dict.fromkeys(words_in(read)) if not is_familiar(word, familiar)]
        return [text[read.index(word) :][: len(word)] for word in words]

    def side_for(self, text: str) -> str:
        source, target = self.vocabulary.scripts
        return "target" if source != target == main_script(text) else "source"

    def _subwords(self, text: str, side: str) -> tuple[Subwords, str]:
        """A side's vocabulary, and the text as it reads it."""
        if (side or self.side_for(text)) == "target":
            return self.vocabulary.target, text
        return self.vocabulary.source, self.vocabulary.fold(text)

    def tokenize(self, text: str, side: str = "") -> list[tuple[int, str]]:
        subwords, text = self._subwords(text, side)
        return [(index, subwords.piece(index)) for index in subwords.encode(text)]

    def merge_steps(self, text: str, side: str = "") -> list[MergeStep]:
        subwords, text = self._subwords(text, side)
        return subwords.merge_steps(text)

    def translate(
        self, lines: Sequence[str], search: Search
    ) -> tuple[list[Translation], list[str]]:
        translations = self.translator.translate(lines, search)
        return translations, self.translator.warnings(translations)

    def attention(
        self, text: str, second: str | None = None, off: Heads = frozenset()
    ) -> Attention:
        if self.translator.quick and not off:
            return quick_attention(self.translator.quick, written_for(self, text, second, off))
        return super().attention(text, second, off)

    def observe(self, text: str, second: str | None = None, off: Heads = frozenset()) -> Observed:
        from nlplab.engine.labs.translator.inside import observe

        return observe(self, text, second, off)

    def generation(self, text: str, off: Heads = frozenset()) -> Generation:
        return generation(self.translator, text, off)

    def gates(self, text: str) -> Attention:
        from nlplab.engine.labs.translator.inside import gates

        return gates(self.observe(text))

    def memories(self, text: str) -> list[Memory]:
        from nlplab.engine.labs.translator.inside import memories

        return memories(self.observe(text))

    def positions(self, text: str) -> Attention:
        from nlplab.engine.labs.translator.inside import positions

        return positions(self.observe(text), self.translator.settings)

    def example_pairs(self, split: str) -> list[Pair]:
        if self.model.is_starter:
            return list(map(self._its_way, EVERYDAY))
        return example_pairs(self.model)[split]

    @cached_property
    def _samples(self) -> list[SampleTranslation]:
        pairs = self.example_pairs("dev")
        found = self.translator.translate([pair.source for pair in pairs], Search())
        return [
            SampleTranslation(*pair, each.translation)
            for pair, each in zip(pairs, found, strict=True)
        ]

    def samples(self) -> list[SampleTranslation]:
        return self._samples

    def training_pair(self, pair: Pair) -> list[Position]:
        from nlplab.engine.labs.translator.inside import training_pair

        return training_pair(self.translator, pair, self.example_pairs("train"))
