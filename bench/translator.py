"""The Translate lab's figures: speed beside transformers and CTranslate2, and a short training run.

python bench/translator.py [speed] [training] [lstm]     needs NLPLAB_DATA
"""

import statistics
from functools import partial

from harness import main, nlplab, python, timed

# isort: split
from translator_peers import CTranslate2, Transformers

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.results import Search
from nlplab.engine.labs.translator.data import PairReader
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.translator import load_translator
from nlplab.engine.labs.translator.vocabulary import END
from nlplab.engine.models import find_model

SECONDS = 120


def held_out() -> list[str]:
    intake = Intake(Source("tatoeba-cmn-eng"), PairReader(TranslatorSettings()))
    pairs = intake.splits().examples["test"]
    return list(dict.fromkeys(pair.source for pair in pairs))[:1000]


def speed() -> None:
    translator = load_translator(find_model(None, "translator"))
    vocabulary = translator.vocabulary
    sources = sorted(([*vocabulary.source_ids(line), END] for line in held_out()), key=len)

    def ours(batch):
        found = translator.search(batch, Search())
        return [[token for token in each.tokens if token != END] for each in found]

    def theirs(peer, batch):
        return peer(batch, vocabulary.limit(batch[-1]))

    def run(system, inputs, size):
        batches = (inputs[start : start + size] for start in range(0, len(inputs), size))
        return [output for batch in batches for output in system(batch)]

    systems = {"nlplab": ours}
    systems |= {
        peer.__name__: partial(theirs, peer(translator)) for peer in (Transformers, CTranslate2)
    }
    # The systems take turns. Each gets the better of two batch sizes, or of three tries.
    for job, inputs, sizes in (
        (f"{len(sources):,} lines", sources, (32, 128)),
        ("One sentence", sources[12::25], (1, 1, 1)),
    ):
        print(job)
        times, outputs = dict.fromkeys(systems, float("inf")), {}
        for size in sizes:
            for name, system in systems.items():
                whole = name == "nlplab" and size > 1  # it makes its own batches
                seconds, outputs[name] = timed(run, system, inputs, len(inputs) if whole else size)
                times[name] = min(times[name], seconds)
        for name, seconds in times.items():
            same = statistics.mean(map(list.__eq__, outputs[name], outputs["nlplab"]))
            print(
                f"  {name:13}{seconds / len(inputs) * 1e3:7.2f} ms a sentence, "
                f"{seconds / times['nlplab']:5.2f} x ours, {same:.1%} the same outputs"
            )


def training(arch: str = "transformer") -> None:
    data = "--data", "multi30k", "--source", "de", "--target", "en"
    options = "--arch", arch, "--seconds", SECONDS, "--threads", 1
    importing = min(timed(python, "-c", "import torch")[0] for _ in range(3))
    whole, run = timed(nlplab, "train", "translator", *data, *options)
    scoring, report = timed(nlplab, "eval", run["name"])
    print(f"Multi30k test BLEU after {SECONDS} s, {run['step']:,} steps: {report['bleu']:.1f}")
    for what, seconds in (("Loading and scoring", whole - SECONDS), ("Then eval", scoring)):
        print(f"{what}: {seconds:.1f} s, {seconds / importing:.1f} x importing torch")


def lstm() -> None:
    training("lstm")


if __name__ == "__main__":
    main(speed, training, scores=[lstm])
