"""transformers' Trainer on SST-2, for bench/bert.py. It prints one row as JSON.

The recipe is its default: AdamW on every weight, a learning rate that falls in a line from 5e-5
to zero, and batches of 8, each padded only to its own longest row.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import torch
import transformers

from nlplab.engine.data.batching import spread
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.lab import FinetuneSettings


class Clock(transformers.TrainerCallback):
    """Ends the training when the seconds are spent, if there is such a budget."""

    def __init__(self, budget: float | None) -> None:
        self.budget, self.started, self.seconds = budget, 0.0, 0.0

    def on_train_begin(self, args, state, control, **_) -> None:
        self.started = time.perf_counter()

    def on_step_end(self, args, state, control, **_) -> None:
        self.seconds = time.perf_counter() - self.started
        if self.budget and self.seconds >= self.budget:
            control.should_training_stop = True


class TimedTrainer(transformers.Trainer):
    def __init__(self, clock: Clock, *arguments, **options) -> None:
        super().__init__(*arguments, callbacks=[clock], **options)
        self.clock, self.examples, self.tokens = clock, 0, 0

    def create_scheduler(self, num_training_steps, optimizer=None):
        """The usual line, which reaches zero when the seconds are spent."""
        if self.clock.budget:
            self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
                optimizer or self.optimizer,
                lambda _: max(0.0, 1 - self.clock.seconds / self.clock.budget),
            )
        return super().create_scheduler(num_training_steps, optimizer)

    def training_step(self, model, inputs, *arguments, **options):
        self.examples += len(inputs["input_ids"])
        self.tokens += int(inputs["attention_mask"].sum())
        return super().training_step(model, inputs, *arguments, **options)


def train(given: argparse.Namespace, folder: Path) -> dict[str, float]:
    transformers.set_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(given.model)
    splits = Intake(Source.named("sst2"), ExampleReader(FinetuneSettings())).splits()
    examples, dev = (
        [dict(tokenizer(each.text), label=int(each.labels[0])) for each in split]
        for split in (splits.train, spread(splits.dev, given.dev))
    )
    options = transformers.TrainingArguments(
        str(folder),
        per_device_train_batch_size=given.batch,
        max_steps=given.steps,
        save_strategy="no",  # so that none of its time goes into checkpoints
        use_cpu=True,
        disable_tqdm=True,
    )
    model = transformers.BertForSequenceClassification.from_pretrained(given.model)
    clock = Clock(given.seconds)
    trainer = TimedTrainer(
        clock, model, options, train_dataset=examples, processing_class=tokenizer
    )
    trainer.train()
    trainer._save_checkpoint(model, trial=None)  # one, with what resuming needs
    found = trainer.predict(dev)
    return {
        "accuracy": 100 * float((found.predictions.argmax(1) == found.label_ids).mean()),
        "dev": len(dev),
        "seconds": clock.seconds,
        "examples": trainer.examples,
        "tokens": trainer.tokens,
        "bytes": sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--steps", type=int, default=-1)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--dev", type=int, default=0, help="Score only so many; 0 is all.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        row = train(arguments, Path(scratch))
    print(json.dumps(row))
