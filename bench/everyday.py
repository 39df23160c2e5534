"""The translator starters on everyday sentences and on news.

python bench/everyday.py [overlap] [test] [dev] [news]      needs NLPLAB_DATA
`dev=MODEL,MODEL` scores other models. Choose settings on dev: the test sentences are for reporting.
All the everyday sentences and their translations are model-written.
"""

import re
from functools import cache
from pathlib import Path

from harness import main

# isort: split
from sacrebleu import corpus_chrf

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.reader import text_key
from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.results import Search
from nlplab.engine.labs.translator.answers import OpenTranslator
from nlplab.engine.labs.translator.data import PairReader
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.scoring import bleu
from nlplab.engine.labs.translator.vocabulary import standard_spelling
from nlplab.engine.models import find_model, open_model
from nlplab.engine.runs.data import unchanged_splits

HERE = Path(__file__).with_suffix("")
STARTERS = ("translator-zh-en", "translator-zh-en-lstm", "translator-en-zh")


def key(sentence: str) -> str:
    return text_key(standard_spelling(sentence))


@cache
def known() -> set[str]:
    """Both sides of every pair in the starters' data: held out, trained on or made by a swap."""
    sentences = set()
    for model in map(find_model, STARTERS):
        reader = PairReader(model.settings(TranslatorSettings))
        splits = unchanged_splits(model.run, reader)
        for pairs in (reader.augmented(splits.train), *splits.examples.values()):
            sentences.update(*pairs)
    return set(map(key, sentences))


def test_pairs() -> list[Pair]:
    text = (HERE / "test.conllu").read_text("utf-8")
    sides = (re.findall(f"^# {name} = (.*)", text, re.MULTILINE) for name in ("text", "text_en"))
    return list(map(Pair, *sides))


def unseen(pairs: list[Pair]) -> list[Pair]:
    return [pair for pair in pairs if known().isdisjoint(map(key, pair))]


def read(data: str) -> list[Pair]:
    reader = PairReader(TranslatorSettings(source="zh", target="en"))
    intake = Intake(Source.named(data), reader)
    return [pair for split in intake.layout.splits for pair in intake.read(split)]


def report(what: str, chinese_first: list[Pair], models: tuple[str, ...]) -> None:
    for name in models or STARTERS:
        model = open_model(name, OpenTranslator)
        chinese, english = zip(*chinese_first, strict=True)
        into_chinese = model.vocabulary.scripts[1] == "Han"
        sources, references = (english, chinese) if into_chinese else (chinese, english)
        outputs = [each.translation for each in model.translate(sources, Search())[0]]
        chrf = corpus_chrf(outputs, [references]).score
        scores = f"chrF {chrf:.1f}, BLEU {bleu(outputs, references):.1f}"
        print(f"{name} on {len(sources):,} {what} sentences: {scores}")


def overlap() -> None:
    pairs = test_pairs()
    chinese, english = (sum(key(pair[side]) in known() for pair in pairs) for side in (0, 1))
    left_out = len(pairs) - len(unseen(pairs))
    print(f"In the data: {chinese} Chinese and {english} English sides; {left_out} pairs left out")


def test(*models: str) -> None:
    report("unseen test", unseen(test_pairs()), models)


def dev(*models: str) -> None:
    report("dev", read(str(HERE / "dev.tsv")), models)


def news(*models: str) -> None:
    report("NTREX", read("ntrex-zh-en"), models)


if __name__ == "__main__":
    main(scores=(overlap, test, dev, news))
