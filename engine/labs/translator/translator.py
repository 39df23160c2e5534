"""Translating with a trained network: lines in, lines out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.data.batching import by_length
from nlplab.engine.data.language import main_script, script_name, split_sentences
from nlplab.engine.decoding.batched_beam import Decoder
from nlplab.engine.decoding.results import Hypothesis, Search
from nlplab.engine.decoding.search import best_hypotheses
from nlplab.engine.inspect.results import Translation
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.lstm import LSTMTranslator
from nlplab.engine.labs.translator.model import Network
from nlplab.engine.labs.translator.nat import NonAutoregressive
from nlplab.engine.labs.translator.transformer import Transformer
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, Ids, Vocabulary, vocabulary_in
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import keeping_random_state, load_weights
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.teacher_forcing import shift_right
from nlplab.engine.runs.models import Model

BATCH_TOKENS = 6000  # source tokens times the beam's width
SCRIPT_NAMES = {"Han": "Chinese"}


def build_network(settings: TranslatorSettings, vocabulary: Vocabulary) -> Network:
    require_memory(4 * parameter_estimate(settings, vocabulary), _("This model"))
    if settings.is_lstm:
        return LSTMTranslator(settings, vocabulary)
    return (NonAutoregressive if settings.arch == "nat" else Transformer)(settings, vocabulary)


def parameter_estimate(settings: TranslatorSettings, vocabulary: Vocabulary) -> int:
    width, layers = settings.width, settings.encoder_layers + settings.decoder_layers
    layer = 28 * width if settings.is_lstm else 6 * width + 2 * settings.feed_forward
    return width * (layers * layer + len(vocabulary.source) + len(vocabulary.target))


def padded(sentences: Sequence[Sequence[int]], device: torch.device | None = None) -> Tensor:
    table = np.full((len(sentences), max(map(len, sentences))), PAD, np.int64)
    for row, ids in zip(table, sentences, strict=True):
        row[: len(ids)] = ids
    return torch.from_numpy(table).to(device)


def shifted(target: Tensor) -> Tensor:
    """What the decoder reads under teacher forcing."""
    return shift_right(target, BEGIN, PAD)


@dataclass(frozen=True)
class Translator:
    network: Network
    vocabulary: Vocabulary

    @torch.inference_mode()
    def search(
        self, sources: Sequence[Ids], search: Search, recorder: Recorder | None = None
    ) -> list[Hypothesis]:
        """The best hypothesis for each source. Those of like length are decoded together."""
        self.network.eval()
        best: dict[int, Hypothesis] = {}
        for batch in by_length(list(map(len, sources)), BATCH_TOKENS // max(2, search.width)):
            found = self._search_batch([sources[index] for index in batch], search, recorder)
            best.update(zip(batch.tolist(), found, strict=True))
        return [best[index] for index in range(len(sources))]

    def _search_batch(
        self, sources: Sequence[Ids], search: Search, recorder: Recorder | None
    ) -> list[Hypothesis]:
        network, device = self.network, self.network.output_bias.device
        if isinstance(network, NonAutoregressive):
            return [
                Hypothesis(tuple(ids), total, search.score(total, len(ids)), ids[-1] != END)
                for ids, total in network.write(padded(sources, device), recorder)
            ]

        def start(numbers: Sequence[int]) -> Decoder:
            return network.start(padded([sources[n] for n in numbers], device), recorder)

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
        encode, most = self.vocabulary.source_ids, self.network.settings.max_length - 1
        whole = encode(line)
        fits = len(whole) < self.vocabulary.longest
        for ids in [whole] if fits else map(encode, split_sentences(line)):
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
    checkpoint = model.load()
    vocabulary = vocabulary_in(checkpoint, model)
    with keeping_random_state():
        network = build_network(model.settings(TranslatorSettings), vocabulary)
    load_weights(network, checkpoint.weights)
    return Translator(network.eval().requires_grad_(False), vocabulary)
