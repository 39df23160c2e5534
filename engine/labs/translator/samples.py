"""A few pairs of a model's own data: how it translates them, and how it meets them in training."""

from functools import lru_cache
from itertools import zip_longest

import torch

from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.results import Search
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.data import Corpus
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.lessons import Position, Sample
from nlplab.engine.labs.translator.pairs import Direction, Pair
from nlplab.engine.labs.translator.translator import load_translator, padded, shifted
from nlplab.engine.labs.translator.vocabulary import PAD
from nlplab.engine.runs.models import Model

COUNT = 8
# The starters' data need not be on this machine. These were written for the lab.
EVERYDAY = [
    Pair("我不知道他住在哪里。", "I don't know where he lives."),
    Pair("你想喝点什么？", "What would you like to drink?"),
    Pair("她每天早上坐公交车去上班。", "She goes to work by bus every morning."),
    Pair("这本书比那本有意思。", "This book is more interesting than that one."),
    Pair("如果明天下雨，我就待在家里。", "If it rains tomorrow, I'll stay at home."),
    Pair("我们学英语已经三年了。", "We have been studying English for three years."),
    Pair("请把窗户打开。", "Please open the window."),
    Pair("他太累了，走不动了。", "He was too tired to walk."),
]


def example_pairs(model: Model, split: str) -> list[Pair]:
    """From `train` or `dev`, spread over the shorter three quarters."""
    if model.is_starter:
        return EVERYDAY
    settings = model.settings(TranslatorSettings)
    return _spread(model.run.config().source, Direction(settings.source, settings.target))[split]


@lru_cache(maxsize=8)
def _spread(data: Source, direction: Direction) -> dict[str, list[Pair]]:
    spread = {}
    for split, pairs in zip(("train", "dev"), Corpus(data, direction).for_training(), strict=True):
        ordered = sorted(pairs, key=lambda pair: len(pair.source))
        places = dict.fromkeys(len(ordered) * (n + 2) // (COUNT + 4) for n in range(COUNT))
        spread[split] = [ordered[place] for place in places]
    return spread


@lru_cache(maxsize=32)
def samples(model: Model) -> list[Sample]:
    pairs = example_pairs(model, "dev")
    found = load_translator(model).translate([pair.source for pair in pairs], Search())
    return [Sample(*pair, each.translation) for pair, each in zip(pairs, found, strict=True)]


@torch.inference_mode()
def training_pair(model: Model, pair: Pair) -> list[Position]:
    """The pair as one row of a batch, padded to the length of the longest example pair."""
    translator = load_translator(model)
    vocabulary, network = translator.vocabulary, translator.network
    encoded = [vocabulary.encode(each) for each in (pair, *example_pairs(model, "train"))]
    if max(map(len, encoded[0])) > (most := network.settings.max_length):
        raise InputError(f"Training skips this pair: it has more than {most} pieces.")
    source, target = (padded([each[side][:most] for each in encoded])[:1] for side in (0, 1))
    written = shifted(target)
    chances = network.logits(network(source, written))[0].log_softmax(-1)
    positions, piece = [], vocabulary.target.piece
    rows = zip_longest(source[0].tolist(), written[0].tolist(), target[0].tolist())
    for at, (given, read, gold) in enumerate(rows):
        shown = "" if given is None else vocabulary.source.piece(given)
        if gold is None or gold == PAD:
            filler = "" if gold is None else piece(PAD)
            positions.append(Position(shown, filler, filler))
            continue
        reads = "(a slot)" if network.settings.arch == "nat" else piece(read)
        guess, chance = piece(int(chances[at].argmax())), chances[at, gold]
        positions.append(
            Position(shown, reads, piece(gold), guess, float(chance.exp()), -float(chance))
        )
    return positions
