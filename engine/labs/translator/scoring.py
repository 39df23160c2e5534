"""BLEU and chrF as sacreBLEU defines them, and accuracy with and without teacher forcing."""

import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import torch
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from nlplab.engine.data.batching import by_length
from nlplab.engine.data.language import main_script
from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.results import Search
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.data import Corpus
from nlplab.engine.labs.translator.model import ENCODER
from nlplab.engine.labs.translator.pairs import Direction, Pair
from nlplab.engine.labs.translator.translator import Translator, load_translator, padded, shifted
from nlplab.engine.labs.translator.vocabulary import PAD
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Probing, Report

DEFAULT_SEARCH = Search()


def bleu_tokeniser(references: Sequence[str]) -> str:
    return (
        "zh" if main_script("".join(references[:: len(references) // 200 + 1])) == "Han" else "13a"
    )


def bleu(outputs: Sequence[str], references: Sequence[str]) -> float:
    metric = BLEU(tokenize=bleu_tokeniser(references), force=True)
    return min(100.0, metric.corpus_score(outputs, [references]).score)


@torch.inference_mode()
def forced_scores(translator: Translator, pairs: Sequence[Pair]) -> dict[str, float]:
    """The loss, and the share of tokens predicted, when the decoder reads the reference."""
    network = translator.network.eval()
    most, device = network.settings.max_length, network.output_bias.device
    examples = [[ids[:most] for ids in translator.vocabulary.encode(pair)] for pair in pairs]
    loss = right = tokens = 0.0
    for batch in by_length([max(map(len, example)) for example in examples], 1000):
        source, target = (padded([examples[i][side] for i in batch], device) for side in (0, 1))
        gold = target[target != PAD]
        logits = network.logits(network(source, shifted(target))[target != PAD])
        loss += torch.nn.functional.cross_entropy(logits, gold, reduction="sum").item()
        right += (logits.argmax(-1) == gold).sum().item()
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
    scores = {"bleu": bleu(outputs, references), "forced": forced["forced"]}
    scores |= {"free": 100 * right / tokens, "loss": forced["loss"]}
    if full:
        scores["chrf"] = CHRF().corpus_score(outputs, [references]).score
        order = sorted(range(len(pairs)), key=lambda index: len(sources[index]))
        third = max(1, len(order) // 3)
        for name, part in (("bleu_short", order[:third]), ("bleu_long", order[-third:])):
            scores[name] = bleu([outputs[i] for i in part], [references[i] for i in part])
        scores["sentences_per_second"] = len(set(sources)) / seconds
    return scores, translator.warnings(translations)


def score(
    model: Model,
    source: Source | None,
    search: Search = DEFAULT_SEARCH,
    encoder_of: Model | None = None,
) -> Report:
    """With `encoder_of`, that model's encoder is put in front of this one's decoder."""
    config, translator = model.run.config(), load_translator(model)
    if encoder_of:
        translator = transplant(load_translator(encoder_of), translator)
    data = config.source if source is None or _same_files(source, config.source) else source
    notes: list[str] = []
    pairs, split = _scoring_pairs(translator, data, data == config.source, notes)
    scores, warnings = measure(translator, pairs, search)
    decoding = (
        "all at once" if translator.network.settings.arch == "nat" else f"beam {search.width}"
    )
    tokeniser = bleu_tokeniser([pair.target for pair in pairs])
    about = f"{data.label}, {split}, {decoding}, sacreBLEU tokeniser {tokeniser}"
    return Report(scores, about, data.synthetic, {"sentences": len(pairs)}, notes + warnings)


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
        raise InputError("Only models of one shape, trained on the same data, can swap encoders.")
    network = deepcopy(host.network)
    network.load_state_dict(own | {k: each for k, each in given.items() if k.startswith(ENCODER)})
    return replace(host, network=network)


def _scoring_pairs(
    translator: Translator, data: Source, trained_on: bool, notes: list[str]
) -> tuple[list[Pair], str]:
    """Other data may lay its languages out otherwise, so there the text has the last word."""
    settings = translator.network.settings
    direction = Direction(settings.source, settings.target)
    try:
        pairs, split = Corpus(data, direction, notes.append).for_scoring(trained_on)
    except InputError:
        if trained_on or direction == Direction():
            raise
        pairs, split = Corpus(data, Direction(), notes.append).for_scoring(trained_on)
        notes.append(f"{data.name} has no {direction.source} and {direction.target} to choose.")
    swapped = [Pair(pair.target, pair.source) for pair in pairs]

    def pieces(some: list[Pair]) -> int:
        return sum(len(ids) for pair in some[:200] for ids in translator.vocabulary.encode(pair))

    # Subwords cut their own language into far fewer pieces than any other.
    if not trained_on and pieces(swapped) < 0.8 * pieces(pairs):
        notes.append(f"{data.name} has the languages the other way round, so they were swapped.")
        return swapped, split
    return pairs, split


def _same_files(one: Source, other: Source) -> bool:
    try:
        return [f.resolve() for f in one.files()] == [f.resolve() for f in other.files()]
    except InputError:  # a starter's data need not be on this machine
        return False
