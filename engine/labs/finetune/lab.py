"""The fine-tuning lab's entry in the catalogue."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlplab.engine.hub.names import HUB
from nlplab.engine.labs import Lab
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import AUTO, automatic, setting

STARTER = "bert-en"
RANDOM = "random"
FULL, LORA = "full", "lora"
TASKS = ("classify", "tag", "pair", "qa")
COLUMN_SETTINGS = ("text_column", "second_column", "label_column")
# The ending of a Hugging Face model's architecture, if it was fine-tuned already.
PUBLISHED_HEADS = {
    "ForSequenceClassification": "classify",
    "ForTokenClassification": "tag",
    "ForQuestionAnswering": "qa",
}


@dataclass(frozen=True)
class FinetuneSettings:
    task: str = setting(
        "auto", _("What to learn. auto goes by the data."), choices=("auto", *TASKS), shape=True
    )
    base: str = setting(
        AUTO,
        _(
            "A run, hf:NAME or a Hugging Face folder. auto: the starter for the text's script. "
            "The control: random, or random:MODEL for that model's shape and vocabulary."
        ),
        shape=True,
    )
    text_column: str = setting(
        "", _("The column of the text, first sentence, words or question."), shape=True, column=True
    )
    second_column: str = setting(
        "", _("The column of the second sentence or the passage."), shape=True, column=True
    )
    label_column: str = setting(
        "", _("The column of the class, tags or answer."), shape=True, column=True
    )
    labels: str = setting(
        "auto",
        _(
            "Scores are numbers to come close to (regression); sets are several classes for a "
            "text. auto goes by the cells."
        ),
        choices=("auto", "classes", "scores", "sets"),
        shape=True,
    )
    skip_label: str = setting(
        "auto", _("The label of rows to skip, or none. auto: -1, if it is rare."), shape=True
    )
    learning_rate: float | None = automatic(
        float, _("Peak learning rate. auto goes by the base."), low=0, high=1e30, also_auto=0
    )
    batch: int = setting(64, _("Examples in one step, at most."), low=1, high=100_000)
    batch_tokens: int | None = automatic(
        int, _("Tokens in one step, at most. auto goes by the base."), low=1, high=1e7, also_auto=0
    )
    max_tokens: int = setting(
        256, _("A longer sentence is cut; tags and answers use windows."), low=16, high=8192
    )
    dropout: float | None = automatic(
        float,
        _("Share of each vector zeroed. auto goes by the base."),
        low=0,
        high=0.9,
        also_auto=-1,
    )
    weight_decay: float = setting(0.01, _("Pull of the weights towards zero."), low=0, high=10)
    tuning: str = setting(
        "auto",
        _(
            "full trains the base's weights; lora trains low-rank adapters beside them. "
            "auto: lora for a base of DistilBERT's size or more."
        ),
        choices=("auto", FULL, LORA),
        shape=True,
    )
    rank: int = setting(8, _("Of each adapter, with lora."), low=1, high=256, shape=True)
    word_vectors: str = setting(
        "auto",
        _("auto freezes a table of over 10 million numbers, and any with lora."),
        choices=("auto", "train", "freeze"),
        shape=True,
    )
    freeze_layers: int | None = automatic(
        int,
        _("Leave so many of the lowest layers as they are. auto: a third with lora, or else none."),
        low=0,
        high=100,
        shape=True,
    )
    precision: str = setting(
        "auto",
        _("Of the products in training. auto: bfloat16 for a large base, if the processor has it."),
        choices=("auto", "float32", "bfloat16"),
    )
    score_examples: int | None = automatic(
        int,
        _("Score only so many examples, at the end and in eval. auto: eval scores all."),
        low=1,
        high=1e9,
        also_auto=0,
    )

    def __post_init__(self) -> None:
        # A run is resumed from any folder.
        control, spec = split_base(self.base)
        path = Path(spec.removeprefix(HUB)).expanduser()
        if os.path.isfile(path / "config.json"):  # noqa: PTH113 (it never raises)
            absolute = str(path.absolute())
            object.__setattr__(self, "base", f"{RANDOM}:{absolute}" if control else absolute)

    @property
    def columns(self) -> tuple[str, str, str]:
        return self.text_column, self.second_column, self.label_column


def split_base(base: str) -> tuple[bool, str]:
    """Whether the weights are to be random, and the model that gives the shape."""
    kind, _colon, spec = base.partition(":")
    return (True, spec or STARTER) if kind.lower() == RANDOM else (False, base)


def published_head(config: Mapping[str, Any]) -> str | None:
    names = config.get("architectures") or [""]
    return next((head for head in PUBLISHED_HEADS if str(names[0]).endswith(head)), None)


LAB = Lab(
    name="finetune",
    summary=_(
        "Fine-tune a BERT to classify or score texts and pairs, tag words or answer questions."
    ),
    example="nlplab train finetune --task classify --data sst2 "
    "--base hf:google/bert_uncased_L-2_H-128_A-2",
    settings=FinetuneSettings,
    reader="nlplab.engine.labs.finetune.data:ExampleReader",
    trainer="nlplab.engine.labs.finetune.trainer:FinetuneTrainer",
    opener="nlplab.engine.labs.finetune.answers:Predicts",
    kept=2,
    scorer="nlplab.engine.labs.finetune.scoring:score",
    starter=STARTER,
    datasets=(
        *("sst2", "waimai-10k", "chnsenticorp-htl", "uci-splice", "ud-english-ewt"),
        *("ud-chinese-gsdsimp", "sick", "snli-cad", "ocnli"),
        *("squad-v1.1", "xquad", "cmrc2018", "drcd"),
    ),
    unit=N_("examples"),
    serves=published_head,
    exports={"hf": "nlplab.engine.labs.finetune.export:write_hf"},
    whole="nlplab.engine.encoders.opening:whole_checkpoint",
    probes={"heads": "nlplab.engine.encoders.syntax:probe"},
)
