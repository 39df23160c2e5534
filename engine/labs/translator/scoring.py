"""BLEU and chrF as sacreBLEU defines them, and accuracy with and without teacher forcing."""

import re
import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from nlplab.engine.data.batching import by_length
from nlplab.engine.data.language import main_script
from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.results import Search
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.data import PairReader
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.translator import Translator, load_translator
from nlplab.engine.messages import N_, Phrase, _
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Probing, Report

DEFAULT_SEARCH = Search()
ENCODER = ("source_embedding", "encoder")  # how its parameters' names begin
KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
UNSPACED = ("Thai", "Lao", "Khmer", "Myanmar", "Tibetan", "Yi", "Tai", "Javanese", "Balinese")


def bleu_tokeniser(references: Sequence[str]) -> str:
    """`13a` cuts at spaces, so a script that has none is scored by its characters."""
    sample = " ".join(references[:: len(references) // 200 + 1])
    script, letters = main_script(sample), sum(map(str.isalpha, sample))
    if 20 * len(KANA.findall(sample)) > letters or script in UNSPACED:
        return "char"
    if script == "Han":
        return "zh"
    has_spaces = any(" " in reference.strip() for reference in references)
    return "13a" if has_spaces else "char"


def bleu(outputs: Sequence[str], references: Sequence[str], tokeniser: str = "") -> float:
    """Up to 4-grams. If no reference is that long, BLEU would be 0 whatever the output."""
    metric = BLEU(tokenize=tokeniser or bleu_tokeniser(references), force=True)
    longest = max(len(metric.tokenizer(reference).split()) for reference in references)
    metric.max_ngram_order = max(1, min(4, longest))
    return min(100.0, metric.corpus_score(outputs, [references]).score)


def forced_scores(translator: Translator, pairs: Sequence[Pair]) -> dict[str, float]:
    """The loss, and the share of tokens predicted, when the decoder reads the reference."""
    network, most = translator.quick or translator.network, translator.settings.max_length
    examples = [[ids[:most] for ids in translator.vocabulary.encode(pair)] for pair in pairs]
    loss = right = tokens = 0.0
    for batch in by_length([max(map(len, example)) for example in examples], 1000):
        sources, targets = zip(*(examples[index] for index in batch), strict=True)
        log_probabilities, gold = network.forced(sources, targets), np.concatenate(targets)
        loss -= float(log_probabilities[np.arange(len(gold)), gold].sum())
        right += int((log_probabilities.argmax(-1) == gold).sum())
        tokens += len(gold)
    return {"forced": 100 * right / tokens, "loss": loss / tokens}


def measure(
    translator: Translator, pairs: Sequence[Pair], search: Search, full: bool = True
) -> tuple[dict[str, float], list[str]]:
    """Scores, and warnings. `forced` against `free` shows the exposure bias.

    Both are the share of the reference's tokens that the model has at the same position: `forced`
    after reading the reference so far, `free` after reading its own output.
    """
    sources, references = [pair.source for pair in pairs], [pair.target for pair in pairs]
    started = time.perf_counter()
    translations = translator.translate(sources, search)
    seconds = time.perf_counter() - started
    outputs = [each.translation for each in translations]
    right = tokens = 0
    for output, reference in zip(outputs, references, strict=True):
        ours, gold = (translator.vocabulary.encode(Pair("", t))[1] for t in (output, reference))
        right, tokens = right + sum(map(int.__eq__, ours, gold)), tokens + len(gold)
    forced = forced_scores(translator, pairs)
    tokeniser = bleu_tokeniser(references)
    scores = {"bleu": bleu(outputs, references, tokeniser), "forced": forced["forced"]}
    scores |= {"free": 100 * right / tokens, "loss": forced["loss"]}
    if full:
        scores["chrf"] = CHRF().corpus_score(outputs, [references]).score
        order = sorted(range(len(pairs)), key=lambda index: len(sources[index]))
        third = max(1, len(order) // 3)
        for name, part in (("bleu_short", order[:third]), ("bleu_long", order[-third:])):
            scores[name] = bleu(
                [outputs[i] for i in part], [references[i] for i in part], tokeniser
            )
        scores["sentences_per_second"] = len(set(sources)) / seconds
    return scores, translator.warnings(translations)


def score(
    model: Model,
    source: Source | None,
    search: Search = DEFAULT_SEARCH,
    encoder_of: Model | None = None,
) -> Report:
    """With `encoder_of`, that model's encoder is put in front of this one's decoder."""
    translator = load_translator(model)
    if encoder_of:
        translator = transplant(load_translator(encoder_of), translator)
    reader = partial(PairReader, translator.settings, partial(_is_backwards, translator))
    scored = scored_examples(model, source, reader)
    pairs = scored.examples
    scores, warnings = measure(translator, pairs, search)
    decoding = Phrase("beam {width}", width=search.width)
    if translator.settings.arch == "nat":
        decoding = Phrase("all at once")
    tokeniser = bleu_tokeniser([pair.target for pair in pairs])
    report = Report.of(scored, scores, {"sentences": len(pairs)}, warnings)
    about = N_("{data}, {decoding}, sacreBLEU tokeniser {tokeniser}")
    data = Phrase(about, data=report.data, decoding=decoding, tokeniser=tokeniser)
    return replace(report, data=data)


def at_width(probing: Probing) -> dict[str, float]:
    """For experiments: the options are `width` and `length_penalty`."""
    options = probing.options
    search = Search(int(options.get("width", 5)), float(options.get("length_penalty", 1)))
    return score(probing.model, probing.source, search).scores


def with_other_encoder(probing: Probing) -> dict[str, float]:
    return score(probing.model, probing.source, encoder_of=probing.other).scores


def transplant(donor: Translator, host: Translator) -> Translator:
    """`host` with the encoder of `donor`."""
    given, own = donor.network.state_dict(), host.network.state_dict()
    shapes = [{name: each.shape for name, each in weights.items()} for weights in (given, own)]
    if shapes[0] != shapes[1] or donor.vocabulary.source.pieces != host.vocabulary.source.pieces:
        raise InputError(
            _("Only models of one shape, trained on the same data, can swap encoders.")
        )
    network = deepcopy(host.network)
    network.load_state_dict(own | {k: each for k, each in given.items() if k.startswith(ENCODER)})
    return Translator.of(network, host.vocabulary)


def _is_backwards(translator: Translator, pairs: list[Pair]) -> bool:
    """Subwords cut their own language into far fewer pieces than any other."""

    def pieces(some: list[Pair]) -> int:
        return sum(len(ids) for pair in some for ids in translator.vocabulary.encode(pair))

    return pieces([Pair(target, source) for source, target in pairs[:200]]) < 0.8 * pieces(
        pairs[:200]
    )
