"""The parser's figures: scores, and speed beside UDPipe 1.

python bench/parser.py [treebanks] [systems] [speed]
It needs NLPLAB_DATA, and ufal.udpipe for `speed`
"""

import time
from pathlib import Path

from harness import main, nlplab, python, timed

from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.treebank import Sentence, read_conllu
from nlplab.engine.labs.parser.text import parse_text
from nlplab.engine.labs.parser.transitions import SYSTEMS
from nlplab.engine.machine import cache_folder
from nlplab.engine.runs.run import find_run

PEER_MODEL = cache_folder() / "bench" / "ewt-1000.udpipe"  # kept from one run to the next
UDPIPE = """
import sys
from ufal.udpipe import Model, Pipeline
model = Model.load(sys.argv[1])
pipeline = Pipeline(model, "conllu", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
print(pipeline.process(open(sys.argv[2], encoding="utf-8").read()))
"""


def treebanks() -> None:
    for data, budget in (("ud-english-ewt", 30), ("ud-english-ewt", 60), ("ud-vietnamese-vtb", 30)):
        started = time.perf_counter()
        run = nlplab("train", "parser", "--data", data, "--seconds", budget, "--threads", 1)
        wall, test = time.perf_counter() - started, nlplab("eval", run["name"])
        print(
            f"{data}, {budget} s ({wall:.0f} s in all, {run['step']} steps): "
            f"test LAS {test['las']:.1f}, UAS {test['uas']:.1f}, UPOS {test['upos']:.1f}"
        )
    for starter in ("parser-en", "parser-zh"):
        test = nlplab("eval", starter)
        print(
            f"{starter}: test LAS {test['las']:.1f}, UAS {test['uas']:.1f}, UPOS {test['upos']:.1f}"
        )


def systems() -> None:
    """Both transition systems, with the settings on parser-en's card and more steps."""
    options = (
        "--data ud-english-ewt --steps 14000 --hidden 128 --batch-words 700 --rate 0.005 "
        "--dropout 0.3 --word-dropout 0.5 --ease-in 0 --weight-decay 0.04 --threads 1 "
        "--no-residual --momentum 0.9 --embedding-boost 4"
    )
    for system in SYSTEMS:
        run = nlplab("train", "parser", "--transitions", system, *options.split())
        print(f"{system}: dev LAS {find_run(run['name']).status().scores['las']:.2f}")


def udpipe_model(ewt: Path) -> Path:
    """Its default sizes, but one iteration on 1,000 sentences: only its speed is compared."""
    from ufal import udpipe

    path = PEER_MODEL
    if not path.exists():
        reader, train = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText((ewt / "en_ewt-ud-train.conllu").read_text("utf-8"))
        while len(train) < 1000 and reader.nextSentence(sentence := udpipe.Sentence()):
            train.append(sentence)
        options = "none", "iterations=1", "iterations=1"
        model = udpipe.Trainer.train("morphodita_parsito", train, udpipe.Sentences(), *options)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model)
    return path


def speed() -> None:
    from ufal.udpipe import Model, Pipeline

    ewt = catalogue()["ud-english-ewt"].require()
    file, peer = ewt / "en_ewt-ud-test.conllu", udpipe_model(ewt)
    text = file.read_text("utf-8")
    words = sum(len(sentence.tree.words) for sentence in read_conllu(text, file))
    model = Model.load(str(peer))
    pipeline = Pipeline(model, "conllu", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")

    def ours() -> str:
        parsed = parse_text(text)
        return "".join(map(Sentence.conllu, parsed.sentences, parsed.trees))

    def process(*arguments: object):
        return lambda: python(*arguments)

    parse_text("Load the model.")
    contests = {
        "models loaded": (ours, lambda: pipeline.process(text)),
        "whole process": (
            process("-m", "nlplab", "parse", "--file", file, "--format", "conllu"),
            process("-c", UDPIPE, peer, file),
        ),
    }
    for name, sides in contests.items():
        rounds = [[timed(side)[0] for side in sides] for _ in range(3)]
        us, them = (words / min(times) for times in zip(*rounds, strict=True))
        print(f"{name}: {us:,.0f} words/s, UDPipe {them:,.0f}: {us / them:.1f}x")


if __name__ == "__main__":
    main(speed, scores=[treebanks], on_request=[systems])
