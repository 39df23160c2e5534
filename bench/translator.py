"""The Translate lab's figures: scores, and speed beside transformers and CTranslate2.

python bench/translator.py [scores] [starters] [speed] [frames]     needs NLPLAB_DATA
"""

import asyncio
import os
import statistics
from functools import partial

from harness import main, nlplab, timed

# isort: split
import torch
from translator_peers import CTranslate2, Transformers

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.batched_beam import batched_beam_search
from nlplab.engine.decoding.results import Search
from nlplab.engine.labs.translator.data import PairReader
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.translator import load_translator, padded
from nlplab.engine.labs.translator.vocabulary import END
from nlplab.engine.models import find_model

FORCED = 12  # tokens, where every output is made equally long


def held_out() -> list[str]:
    intake = Intake(Source("tatoeba-cmn-eng"), PairReader(TranslatorSettings()))
    pairs = intake.splits().examples["test"]
    return list(dict.fromkeys(pair.source for pair in pairs))[:1000]


def scores(*architectures: str) -> None:
    for arch in architectures or ("transformer", "lstm"):
        data = "--data", "multi30k", "--source", "de", "--target", "en"
        run = nlplab("train", "translator", *data, "--arch", arch, "--seconds", 300, "--threads", 1)
        print(f"{arch}, {run['step']} steps: {nlplab('eval', run['name'])}")


def starters() -> None:
    for starter in ("translator-zh-en", "translator-zh-en-lstm", "translator-en-zh"):
        print(nlplab("eval", starter))


def speed() -> None:
    translator = load_translator(find_model(None, "translator"))
    vocabulary, network = translator.vocabulary, translator.network
    sources = sorted(([*vocabulary.source_ids(line), END] for line in held_out()), key=len)

    def ours(batch, forced):
        if not forced:
            found = translator.search(batch, Search())
        else:
            with torch.inference_mode():
                decoder = network.start(padded(batch))
            decoder.end = -1  # so nothing ends before the limit
            found = [
                each[0] for each in batched_beam_search(decoder, [FORCED] * len(batch), Search())
            ]
        return [[token for token in each.tokens if forced or token != END] for each in found]

    def theirs(peer, batch, forced):
        return peer(batch, *((FORCED, FORCED) if forced else (0, vocabulary.limit(batch[-1]))))

    def run(system, inputs, size, forced):
        batches = (inputs[start : start + size] for start in range(0, len(inputs), size))
        return [output for batch in batches for output in system(batch, forced)]

    systems = {"nlplab": ours}
    systems |= {
        peer.__name__: partial(theirs, peer(translator)) for peer in (Transformers, CTranslate2)
    }
    for forced in (False, True):
        for job, inputs in (("one sentence", sources[12::25]), ("the file", sources)):
            print(f"{job} ({len(inputs)}), {f'{FORCED} tokens each' if forced else 'own lengths'}")
            times, outputs = dict.fromkeys(systems, float("inf")), {}
            # The systems take turns. Each gets the better of two batch sizes, or of three tries.
            for size in (1, 1, 1) if job == "one sentence" else (32, 128):
                for name, system in systems.items():
                    whole = name == "nlplab" and size > 1 and not forced  # it makes its own batches
                    work = partial(run, system, inputs, len(inputs) if whole else size, forced)
                    seconds, outputs[name] = timed(work)
                    times[name] = min(times[name], seconds)
            for name, seconds in times.items():
                same = statistics.mean(map(list.__eq__, outputs[name], outputs["nlplab"]))
                print(
                    f"  {name:13}{seconds / len(inputs) * 1e3:7.2f} ms a sentence, "
                    f"{seconds / times['nlplab']:5.2f} x ours, "
                    f"{statistics.mean(map(len, outputs[name])):.2f} tokens, {same:.0%} the same"
                )


def frames() -> None:
    """From a key's action to the finished lines of the whole screen."""
    from nlplab.tui.app import LabApp
    from nlplab.tui.capture import screen_rows

    async def measure(size):
        app = LabApp("translator")
        async with app.run_test(size=size) as pilot:
            while "translator" not in app.panes or app.panes["translator"].view.found is None:
                await pilot.pause(0.05)
            pane = app.panes["translator"]
            attention, beam = pane.views[:2]

            def step():
                beam.stepper.position = beam.stepper.position % beam.stepper.length + 1
                beam.stepped()

            def frame(action):
                action()
                for row in screen_rows(app):
                    row.render(app.console)

            for view, action in ((attention, attention.action_next_head), (beam, step)):
                pane.select(type(view))
                await pilot.pause(1)
                times = [timed(partial(frame, action))[0] * 1e3 for _ in range(20)]
                median = statistics.median(times)
                print(f"{size} {view.NAME}: median {median:.0f} ms, worst {max(times):.0f}")

    os.environ["COLORTERM"] = "truecolor"
    for size in ((80, 24), (160, 48)):
        asyncio.run(measure(size))


if __name__ == "__main__":
    main(scores, starters, speed, frames)
