"""A few pairs of a model's own data, for the views to show."""

from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.runs.models import Model, once_per_run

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


@once_per_run(kept=8)
def example_pairs(model: Model) -> dict[str, list[Pair]]:
    """From `train` and from `dev`, spread over the shorter three quarters."""
    from nlplab.engine.labs.translator.data import PairReader
    from nlplab.engine.runs.data import unchanged_splits

    splits, spread = unchanged_splits(model.run, PairReader(model.settings(TranslatorSettings))), {}
    for split, pairs in (("train", splits.train), ("dev", splits.dev)):
        ordered = sorted(pairs, key=lambda pair: len(pair.source))
        places = dict.fromkeys(len(ordered) * (n + 2) // (COUNT + 4) for n in range(COUNT))
        spread[split] = [ordered[place] for place in places]
    return spread
