"""The BERT lab's entry in the catalogue."""

from dataclasses import dataclass

from nlplab.engine.errors import InputError
from nlplab.engine.labs import Lab
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import setting

STARTER = "bert-en"
MAX_TOKENS = 512  # that a model of ours reads at once


@dataclass(frozen=True)
class BertSettings:
    next_sentence: bool = setting(True, _("Also learn whether sentence b follows sentence a."))
    mask_share: float = setting(
        0.25,
        _("Share of tokens to predict in training. Scores always use 0.15."),
        low=0.01,
        high=0.9,
    )
    learning_rate: float = setting(0.003, _("Peak learning rate."), low=0, high=1e30)
    window: int = setting(32, _("Tokens in one training input."), low=8, high=MAX_TOKENS)
    ease_in: int = setting(
        1500,
        _("Steps over which inputs grow to that size. Next sentences are learnt only after them."),
        low=0,
        high=10**9,
    )
    batch_tokens: int = setting(1024, _("Tokens in one step."), low=8, high=1_000_000)
    dropout: float = setting(0.0, _("Share of each vector zeroed in training."), low=0, high=0.9)
    weight_decay: float = setting(0.01, _("Pull of the weights towards zero."), low=0, high=10)
    vocabulary: int = setting(6000, _("Subwords to learn."), low=50, high=100_000, shape=True)
    simplify: bool = setting(False, _("Read traditional Chinese as simplified."), shape=True)
    width: int = setting(128, _("Width of a token's vector."), low=8, high=2048, shape=True)
    heads: int = setting(4, _("Attention heads in a layer."), low=1, high=32, shape=True)
    layers: int = setting(2, _("Transformer layers."), low=1, high=48, shape=True)

    def __post_init__(self) -> None:
        if self.width % (2 * self.heads):
            raise InputError(
                _("--width {width} must be a multiple of twice --heads.", width=self.width)
            )


LAB = Lab(
    name="bert",
    summary=_("Pre-train a small BERT on any text: fill in masks, and tell the next sentence."),
    example="nlplab train bert --data wikitext-2 --seconds 300",
    settings=BertSettings,
    reader="nlplab.engine.data.texts:TextReader",
    trainer="nlplab.engine.labs.bert.trainer:BertTrainer",
    opener="nlplab.engine.encoders.answers:OpenEncoder",
    kept=2,
    scorer="nlplab.engine.labs.bert.scoring:score",
    starter=STARTER,
    datasets=("wikitext-2", "gutenberg", "chinese-classics", "luxun"),
    unit=N_("tokens"),
    exports={"hf": "nlplab.engine.labs.bert.export:write_hf"},
    probes={"heads": "nlplab.engine.encoders.syntax:probe"},
)
