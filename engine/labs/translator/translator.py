"""Translating with a trained network: lines in, lines out. Torch is loaded only if needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.data.batching import by_length
from nlplab.engine.data.language import main_script, script_name, split_sentences
from nlplab.engine.decoding.batched_beam import Decoder
from nlplab.engine.decoding.results import Hypothesis, Search
from nlplab.engine.decoding.search import best_hypotheses
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.recorded import recorder_without
from nlplab.engine.inspect.results import Translation
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.numpy_transformer import NumpyDecoder, NumpyTransformer, fits
from nlplab.engine.labs.translator.vocabulary import END, Ids, Vocabulary, padded_ids, vocabulary_in
from nlplab.engine.messages import _
from nlplab.engine.runs.models import Model
from nlplab.engine.versions import is_any_replaced

if TYPE_CHECKING:
    from nlplab.engine.labs.translator.model import Network
    from nlplab.engine.labs.translator.nat import NonAutoregressive

BATCH_TOKENS = 3000  # source tokens times the beam's width
SCRIPT_NAMES = {"Han": "Chinese"}


@dataclass(frozen=True)
class Translator:
    settings: TranslatorSettings
    vocabulary: Vocabulary
    weights: Arrays  # none for a network that is to stay on its GPU
    build: "Callable[[], Network]"

    @classmethod
    def of(cls, network: "Network", vocabulary: Vocabulary) -> "Translator":
        """With the weights that it has now."""
        from nlplab.engine.nn.devices import weights_of

        weights = weights_of(network) if network.output_bias.is_cpu else {}
        return cls(network.settings, vocabulary, weights, network.eval)

    @cached_property
    def network(self) -> "Network":
        return self.build()

    @cached_property
    def _in_numpy(self) -> NumpyTransformer | None:
        if fits(self.weights, self.settings, self.vocabulary):
            return NumpyTransformer(self.weights, self.settings)
        return None

    @property
    def quick(self) -> NumpyTransformer | None:
        """The network in NumPy, if it has such a twin and no function of it has a stand-in."""
        return None if is_any_replaced() else self._in_numpy

    def start(
        self, sources: Sequence[Ids], off: Heads = frozenset(), watched: bool = False
    ) -> Decoder:
        """Read the sources. If it is `watched`, the decoder can tell what it attends to."""
        if self.quick and not off:
            return NumpyDecoder(self.quick, padded_ids(sources))
        recorder = recorder_without(off) if off or watched else None
        return self.network.start(self.network.batch(sources), recorder)

    def search(
        self, sources: Sequence[Ids], search: Search, off: Heads = frozenset()
    ) -> list[Hypothesis]:
        """The best hypothesis for each source. Those of like length are decoded together."""
        best: dict[int, Hypothesis] = {}
        for batch in by_length(list(map(len, sources)), BATCH_TOKENS // max(2, search.width)):
            found = self._search_batch([sources[index] for index in batch], search, off)
            best.update(zip(batch.tolist(), found, strict=True))
        return [best[index] for index in range(len(sources))]

    def _search_batch(self, sources: Sequence[Ids], search: Search, off: Heads) -> list[Hypothesis]:
        if self.settings.arch == "nat":
            network = cast("NonAutoregressive", self.network)
            recorder = recorder_without(off) if off else None
            return [
                Hypothesis(tuple(ids), total, search.score(total, len(ids)), ids[-1] != END)
                for ids, total in network.write(network.batch(sources), recorder)
            ]

        def start(numbers: Sequence[int]) -> Decoder:
            return self.start([sources[n] for n in numbers], off)

        return best_hypotheses(start, [self.vocabulary.limit(ids) for ids in sources], search)

    def translate(self, lines: Sequence[str], search: Search | None = None) -> list[Translation]:
        """One translation for each line. An empty line stays empty."""
        parts = {line: list(self.parts(line.strip())) for line in dict.fromkeys(lines)}
        sources = [ids for each in parts.values() for ids in each]
        found = iter(self.search(sources, search or Search()))
        gap = "" if self.vocabulary.scripts[1] == "Han" else " "
        translations = {}
        for line, each in parts.items():
            own = [next(found) for _ in each]
            text = gap.join(self.vocabulary.text(part.tokens) for part in own)
            total, cut = sum(part.log_probability for part in own), any(part.cut for part in own)
            translations[line] = Translation(line, text, total, len(own), cut)
        return [translations[line] for line in lines]

    def parts(self, line: str) -> Iterator[Ids]:
        """A line longer than any in training goes sentence by sentence; a huge one, in lengths."""
        encode, most = self.vocabulary.source_ids, self.settings.max_length - 1
        whole = encode(line)
        is_short = len(whole) < self.vocabulary.longest
        for ids in [whole] if is_short else map(encode, split_sentences(line)):
            for start in range(0, len(ids), most):
                yield [*ids[start : start + most], END]

    def warnings(self, translations: Sequence[Translation]) -> list[str]:
        def where(numbers: list[int]) -> str:
            if len(translations) == 1:
                return _("The text")
            first, *more = numbers
            if more:
                return _("Line {first:,} (and {more:,} more)", first=first, more=len(more))
            return _("Line {first:,}", first=first)

        notes = self.script_warning(" ".join(each.source for each in translations[:200]))
        if long := [n for n, each in enumerate(translations, 1) if each.parts > 1]:
            message = _(
                "{where} is longer than the {longest} pieces that this model has seen, so it was "
                "translated in parts."
            )
            notes.append(message.format(where=where(long), longest=self.vocabulary.longest))
        if cut := [n for n, each in enumerate(translations, 1) if each.cut]:
            message = _("{where} gave a translation that reached the length limit unended.")
            notes.append(message.format(where=where(cut)))
        return notes

    def script_warning(self, text: str) -> list[str]:
        scripts = self.vocabulary.scripts[0], main_script(text)
        if not all(scripts) or scripts[0] == scripts[1]:
            return []
        learnt, given = (script_name(SCRIPT_NAMES.get(script, script)) for script in scripts)
        message = _(
            "This model translates from {learnt} script, and the text is in {given} script."
        )
        return [message.format(learnt=learnt, given=given)]


def load_translator(model: Model) -> Translator:
    checkpoint, settings = model.load(), model.settings(TranslatorSettings)
    vocabulary = vocabulary_in(checkpoint, model)

    def build() -> "Network":
        from nlplab.engine.labs.translator.networks import trained_network

        return trained_network(settings, vocabulary, checkpoint.weights)

    return Translator(settings, vocabulary, checkpoint.weights, build)
