"""The BERT lab's figures. It needs NLPLAB_DATA, and downloads about 2 GB of models.

python bench/bert.py [sst2] [speed] [wikitext] [ease_in] [tasks] [cross_tag] [cross_qa] [view]
    [equal]
"""

import json
import tempfile
import time
from typing import Any

from harness import main, nlplab, timed

from nlplab.engine.data.batching import spread
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.inspect.protocols import Attends
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.scoring import examples_to_score
from nlplab.engine.models import find_model, open_model
from nlplab.engine.runs.run import find_run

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
    chosen += "--freeze-layers", 4, "--rate", 0.0001, "--batch-tokens", 768
    run = trained("finetune", "squad-v1.1", *chosen)
    score_sample(run, "xquad", "xquad.zh.json", 100)
    score_sample(run, "drcd", "DRCD_test.json", 100)


def speed(steps: str = "500") -> None:
    """Ours, then transformers' Trainer at its defaults: same model, data, batch size and steps."""
    import transformers

    trained("finetune", "sst2", "--base", f"hf:{TINY}", "--steps", steps, "--batch", 32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(TINY)
    splits = Intake(Source.named("sst2"), ExampleReader(FinetuneSettings())).splits()
    train, dev = (
        [dict(tokenizer(each.text), label=int(each.labels[0])) for each in split]
        for split in (splits.train, splits.dev)
    )
    with tempfile.TemporaryDirectory() as folder:
        trainer = transformers.Trainer(
            transformers.BertForSequenceClassification.from_pretrained(TINY),
            transformers.TrainingArguments(
                folder, per_device_train_batch_size=32, max_steps=int(steps), disable_tqdm=True
            ),
            train_dataset=train,
            processing_class=tokenizer,  # so each batch is padded only to its own longest row
        )
        rate = trainer.train().metrics["train_samples_per_second"]
        found = trainer.predict(dev)
    accuracy = 100 * (found.predictions.argmax(1) == found.label_ids).mean()
    print(f"Trainer: {rate:,.0f} examples a second, dev accuracy {accuracy:.2f}")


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
    main(sst2, speed, wikitext, ease_in, tasks, cross_tag, cross_qa, view, equal)
