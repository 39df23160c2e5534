"""The BERT lab's figures. It needs NLPLAB_DATA, and downloads about 2 GB of models.

python bench/bert.py [sst2] [speed] [base] [asking] [wikitext] [ease_in] [tasks] [cross_tag]
    [cross_qa] [view] [equal]
"""

import json
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest import mock

from harness import main, nlplab, python, timed

from nlplab.engine.data.batching import spread
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.hub.files import fetch
from nlplab.engine.inspect.protocols import Attends
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.scoring import examples_to_score
from nlplab.engine.labs.finetune.trainer import FinetuneTrainer
from nlplab.engine.models import find_model, open_model
from nlplab.engine.runs.run import Run, find_run
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job

PEER = Path(__file__).with_name("bert_peer.py")
BASE = "google-bert/bert-base-uncased"
TINY = "google/bert_uncased_L-2_H-128_A-2"
MULTILINGUAL = "hf:distilbert/distilbert-base-multilingual-cased"
MULTILINGUAL_BERT = "hf:google-bert/bert-base-multilingual-cased"


def trained(lab: str, data: str, *options: object) -> str:
    """Train through the real command, print the dev scores, and return the run's name."""
    command = "train", lab, "--data", data, *options
    seconds, run = timed(nlplab, *command, "--threads", 1, "--device", "cpu")
    status = find_run(run["name"]).status()
    print(*command, f"\n  {status.step:,} steps, {status.speed:,.0f} a second", end=", ")
    print(f"{seconds:.0f} s in all\n  dev {rounded(status.scores)}", flush=True)
    return run["name"]


def rounded(scores: dict[str, Any]) -> str:
    return json.dumps({name: round(value, 2) for name, value in scores.items()})


def score_sample(run: str, data: str, file: str, most: int) -> None:
    """As `eval` does, on `most` evenly spaced examples from articles that were not trained on."""

    predictor = open_model(run, Predicts).predictor
    parts = examples_to_score(find_model(run), Source.named(data)).parts
    unseen = [each for each in parts[file] if each.article not in predictor.task.articles]
    examples = spread(unseen, most)
    scores = predictor.score(examples, predictor.predict(examples))
    print(f"  {file}, {len(examples)} of {len(unseen):,} {rounded(scores)}", flush=True)


def sst2(seed: str = "0") -> None:
    trained("finetune", "sst2", "--base", f"hf:{TINY}", "--seconds", 60, "--seed", seed)


def wikitext(seconds: str = "300") -> None:
    trained("bert", "wikitext-2", "--seconds", seconds)


def ease_in() -> None:
    for steps in (1500, 0):
        trained("bert", "wikitext-2", "--steps", 2000, "--ease-in", steps)


def tasks(seconds: str = "30", *only: str) -> None:
    """A glimpse of every kind of task."""
    english = "uci-splice", "ud-english-ewt", "sick", "snli-cad", "squad-v1.1"
    for data in only or (*english, "waimai-10k", "ocnli", "cmrc2018"):
        base = f"hf:{TINY}" if data in english else "bert-zh"
        chosen = "--base", base, "--seconds", seconds
        trained("finetune", data, *chosen, "--score-examples", 500)


def cross_tag(base: str = MULTILINGUAL, seconds: str = "45") -> None:
    chosen = "--base", base, "--seconds", seconds, "--score-examples", 100, "--batch-tokens", 192
    run = trained("finetune", "ud-english-ewt", *chosen)
    score_sample(run, "ud-chinese-gsdsimp", "zh_gsdsimp-ud-test.conllu", 200)


def cross_qa(base: str = MULTILINGUAL_BERT, seconds: str = "1200") -> None:
    chosen = "--base", base, "--seconds", seconds, "--score-examples", 100, "--max-tokens", 96
    chosen += "--tuning", "full", "--freeze-layers", 4, "--rate", 0.0001, "--batch-tokens", 768
    run = trained("finetune", "squad-v1.1", *chosen)
    score_sample(run, "xquad", "xquad.zh.json", 100)
    score_sample(run, "drcd", "DRCD_test.json", 100)


def speed(steps: str = "500") -> None:
    """Ours, then transformers' Trainer at its defaults: same model, data, batch size and steps."""
    trained("finetune", "sst2", "--base", f"hf:{TINY}", "--steps", steps, "--batch", 32)
    peer = json.loads(python(PEER, TINY, "--steps", steps, "--batch", 32))
    rate = peer["examples"] / peer["seconds"]
    print(f"Trainer: {rate:,.0f} examples a second, dev accuracy {peer['accuracy']:.2f}")


def base(seconds: str = "300", model: str = BASE, dev: str = "0") -> None:
    """Ours at its defaults, beside the Trainer with twice the time. They start at the same moment.

    `dev` scores only so many examples, for a quick try.
    """
    fetch(f"hf:{model}")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(python, PEER, model, "--seconds", 2 * float(seconds), "--dev", dev)
        chosen = "--base", f"hf:{model}", "--seconds", seconds, "--score-examples", dev
        run = find_run(trained("finetune", "sst2", *chosen))
        report = nlplab("eval", run.name)
        peer = json.loads(running.result())
    status = run.status()
    ours = {
        "accuracy": report["accuracy"],
        "dev": report["examples"],
        "seconds": status.seconds,
        "examples": status.speed * status.seconds,
        "tokens": tokens_read(run),
        "bytes": sum(file.stat().st_size for file in run.folder.rglob("*") if file.is_file()),
    }
    for name, row in ("nlplab", ours), ("Trainer", peer):
        print(
            f"{name}, {row['seconds']:.0f} s: accuracy {row['accuracy']:.2f} on {row['dev']} dev "
            f"examples, {row['examples']:,.0f} examples, "
            f"{row['tokens'] / row['seconds']:,.0f} tokens a second, {row['bytes'] / 1e6:,.0f} MB"
        )


def tokens_read(run: Run) -> int:
    """Without padding. A step's batch depends only on the seed and its number."""
    config = run.config()
    job = Job(build(FinetuneSettings, config.settings), config.source, config.seed)
    trainer = FinetuneTrainer(job)
    members = (member for step in range(run.status().step) for member in trainer.batches.at(step))
    return sum(len(trainer.windows[member].row.ids) for member in members)


def asking(model: str = BASE, lines: str = "200") -> None:
    """What batches and oneDNN gain for a large model, in CPU time."""
    dev = Intake(Source.named("sst2"), ExampleReader(FinetuneSettings())).splits().dev
    opened = open_model(f"hf:{model}", OpenEncoder)
    texts = [opened.read_masked(each.text, hide=1) for each in spread(dev, int(lines))]

    def cost(work) -> float:
        return 1000 * timeit.timeit(work, timer=time.process_time, number=1) / len(texts)

    opened.fill_all(texts[:4])
    usual = cost(lambda: opened.fill_all(texts))
    with mock.patch("nlplab.engine.encoders.filling.faster_products", lambda *_: nullcontext()):
        batched = cost(lambda: opened.fill_all(texts))
        alone = cost(lambda: [opened.fill_all([each]) for each in texts])
    print(
        f"fill-mask, ms a line: {usual:.1f}; without oneDNN {batched:.1f}; one by one {alone:.1f}"
    )


def view(model: str = "hf:google-bert/bert-base-chinese") -> None:
    """From the weights of 128 tokens to the cells of every head's picture; and the word senses."""
    from nlplab.engine.encoders.samples import find_uses, samples
    from nlplab.tui.render.attention import Overview, head_heatmap
    from nlplab.tui.render.theme import DARK, make_console

    found = open_model(model, Attends).attention("".join(samples()["masks"]["zh"])[:126]).maps[0]
    for width, height in (80, 24), (160, 48), (200, 60):
        console = make_console(DARK, width=width, height=height, color_system="truecolor")
        for name, make in ("all heads", Overview), ("one", lambda m: head_heatmap(m, 11, None)):
            started = time.perf_counter()
            console.render_lines(make(found))
            took = 1000 * (time.perf_counter() - started)
            print(f"{found.weights.shape} at {width}x{height}, {name}: {took:.0f} ms")
    senses = open_model(model, OpenEncoder).senses(find_uses("果"))
    print(f"果, last layer: {senses.within[-1]:.2f} within, {senses.across[-1]:.2f} across")


def equal(*names: str) -> None:
    """The largest differences from transformers' own results."""
    import torch
    import transformers

    from nlplab.engine.encoders.opening import open_fresh
    from nlplab.engine.nn.encoder import Batch

    texts = "巴黎是法国的[MASK]都。", "Zürich isn't a [MASK] City, 真的!"
    torch.set_grad_enabled(False)
    for name in names or [TINY]:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        spelt = (text.replace("[MASK]", tokenizer.mask_token) for text in texts)
        given = tokenizer(*spelt, return_tensors="pt")
        model = transformers.AutoModelForMaskedLM.from_pretrained(name, attn_implementation="eager")
        theirs = model(**given, output_attentions=True, output_hidden_states=True)
        opened = open_fresh(find_model(f"hf:{name}"))
        batch = Batch.of([opened.read(*texts).row])
        states, weights = opened.encoder.inspect(batch)
        guesses = opened.encoder.guess(batch, torch.arange(batch.ids.size(1))[None])
        gaps = {
            "ids": batch.ids - given["input_ids"],
            "attention": weights - torch.stack(theirs.attentions),
            "states": states - torch.stack(theirs.hidden_states),
            "probabilities": guesses.softmax(-1) - theirs.logits.softmax(-1),
        }
        print(name, {key: f"{gap.abs().max():.0e}" for key, gap in gaps.items()})


if __name__ == "__main__":
    scores = sst2, wikitext, tasks, equal
    main(speed, base, asking, view, scores=scores, on_request=(ease_in, cross_tag, cross_qa))
