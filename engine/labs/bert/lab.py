"""The BERT lab's two entries in the catalogue: pre-training and fine-tuning."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nlplab.engine.errors import InputError
from nlplab.engine.labs import Lab
from nlplab.engine.settings import setting

if TYPE_CHECKING:
    from nlplab.engine.runs.models import Model

STARTER = "bert-en"
HUB = "hf:"
RANDOM = "random"
TASKS = ("classify", "tag", "pair", "qa")
MAX_TOKENS = 512  # that a model of ours reads at once


@dataclass(frozen=True)
class BertSettings:
    next_sentence: bool = setting(True, "Also learn whether sentence b follows sentence a.")
    mask_share: float = setting(
        0.25, "Share of tokens to predict in training. Scores always use 0.15.", low=0.01, high=0.9
    )
    rate: float = setting(0.003, "Peak learning rate.", low=0, high=1e30)
    window: int = setting(32, "Tokens in one training input.", low=8, high=MAX_TOKENS)
    batch_tokens: int = setting(1024, "Tokens in one step.", low=8, high=1_000_000)
    dropout: float = setting(0.0, "Share of each vector zeroed in training.", low=0, high=0.9)
    weight_decay: float = setting(0.01, "Pull of the weights towards zero.", low=0, high=10)
    vocabulary: int = setting(6000, "Subwords to learn.", low=50, high=100_000, shape=True)
    width: int = setting(128, "Width of a token's vector.", low=8, high=2048, shape=True)
    heads: int = setting(4, "Attention heads in a layer.", low=1, high=32, shape=True)
    layers: int = setting(2, "Transformer layers.", low=1, high=48, shape=True)

    def __post_init__(self) -> None:
        if self.width % (2 * self.heads):
            raise InputError(f"--width {self.width} must be a multiple of twice --heads.")


@dataclass(frozen=True)
class FinetuneSettings:
    task: str = setting(
        "auto", "What to learn. auto goes by the data.", choices=("auto", *TASKS), shape=True
    )
    base: str = setting(
        STARTER,
        "A run, hf:NAME or a Hugging Face folder. The control: random, or random:MODEL for that "
        "model's shape and vocabulary.",
        shape=True,
    )
    text_column: str = setting(
        "", "The column of the text, first sentence, words or question.", shape=True
    )
    second_column: str = setting(
        "", "The column of the second sentence or the passage.", shape=True
    )
    label_column: str = setting("", "The column of the class, tags or answer.", shape=True)
    rate: float = setting(0.0, "Peak learning rate. 0 chooses by the base.", low=0, high=1e30)
    batch: int = setting(64, "Examples in one step, at most.", low=1, high=100_000)
    batch_tokens: int = setting(
        0, "Tokens in one step, at most. 0 chooses by the base.", low=0, high=10_000_000
    )
    max_tokens: int = setting(
        256, "A longer sentence is cut; tags and answers use windows.", low=16, high=8192
    )
    dropout: float = setting(
        -1.0, "Share of each vector zeroed in training. -1 chooses by the base.", low=-1, high=0.9
    )
    weight_decay: float = setting(0.01, "Pull of the weights towards zero.", low=0, high=10)
    word_vectors: str = setting(
        "auto",
        "auto freezes a table of over 10 million numbers.",
        choices=("auto", "train", "freeze"),
        shape=True,
    )
    freeze_layers: int = setting(
        0, "Leave so many of the lowest layers as they are.", low=0, high=100, shape=True
    )
    score_examples: int = setting(
        0, "Score only so many examples, at the end and in eval. 0: no limit.", low=0, high=1e9
    )

    def __post_init__(self) -> None:
        # A run is resumed from any folder.
        control, spec = split_base(self.base)
        path = Path(spec.removeprefix(HUB)).expanduser()
        if os.path.isfile(path / "config.json"):  # noqa: PTH113 (it never raises)
            object.__setattr__(self, "base", f"{RANDOM}:" * control + str(path.absolute()))

    @property
    def columns(self) -> tuple[str, str, str]:
        return self.text_column, self.second_column, self.label_column


def split_base(base: str) -> tuple[bool, str]:
    """Whether the weights are to be random, and the model that gives the shape."""
    kind, _, spec = base.partition(":")
    return (True, spec or STARTER) if kind.lower() == RANDOM else (False, base)


def foreign(spec: str) -> "Model | None":
    """`hf:NAME`, or a folder that transformers saved."""
    from nlplab.engine.runs.models import Model

    config = Path(spec.removeprefix(HUB)).expanduser().absolute() / "config.json"
    try:
        if "model_type" in json.loads(config.read_bytes()):
            return Model("bert", f"{HUB}{config.parent}", written=config.stat().st_mtime)
    except (OSError, ValueError, TypeError):
        pass
    return Model("bert", spec) if spec.startswith(HUB) else None


PROBES = {"heads": "nlplab.engine.labs.bert.syntax:probe"}
LABS = [
    Lab(
        name="bert",
        summary="Pre-train a small BERT on any text: fill in masks, and tell the next sentence.",
        example="nlplab train bert --data wikitext-2 --seconds 300",
        settings=BertSettings,
        trainer="nlplab.engine.labs.bert.pretrain:Pretrainer",
        scorer="nlplab.engine.labs.bert.scoring:score",
        starter=STARTER,
        datasets=("wikitext-2", "gutenberg", "chinese-classics", "luxun"),
        unit="tokens",
        probes=PROBES,
        foreign=foreign,
    ),
    Lab(
        name="finetune",
        summary="Fine-tune a BERT to classify texts or pairs, tag words or answer questions.",
        example="nlplab train finetune --task classify --data sst2 "
        "--base hf:google/bert_uncased_L-2_H-128_A-2",
        settings=FinetuneSettings,
        trainer="nlplab.engine.labs.bert.finetune:Finetuner",
        scorer="nlplab.engine.labs.bert.scoring:score",
        starter=STARTER,
        datasets=(
            *("sst2", "waimai-10k", "chnsenticorp-htl", "uci-splice", "ud-english-ewt"),
            *("ud-chinese-gsdsimp", "sick", "snli-cad", "ocnli"),
            *("squad-v1.1", "xquad", "cmrc2018", "drcd"),
        ),
        unit="examples",
        probes=PROBES,
    ),
]
