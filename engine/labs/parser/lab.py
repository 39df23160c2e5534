"""The parser lab's entry in the catalogue."""

from dataclasses import dataclass

from nlplab.engine.labs import Lab
from nlplab.engine.labs.parser.transitions import STANDARD, SYSTEMS
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import setting

MAX_WORDS = 1000  # in one sentence


@dataclass(frozen=True)
class ParserSettings:
    transitions: str = setting(
        STANDARD,
        _(
            "The moves. LEFT joins the stack's top two words in arc-standard, and its top word to "
            "the buffer's first in arc-hybrid."
        ),
        choices=SYSTEMS,
        shape=True,
    )
    learning_rate: float = setting(0.008, _("Peak learning rate."), low=0, high=1e30)
    embedding_boost: float = setting(
        2.5, _("The embeddings' learning rate is so many times the others'."), low=0, high=1000
    )
    momentum: float = setting(
        0.8, _("Share of Adam's mean gradient that a step keeps."), low=0, high=0.999
    )
    batch_words: int = setting(500, _("Words in one step."), low=1, high=100_000)
    dropout: float = setting(0.45, _("Share of each vector zeroed in training."), low=0, high=0.9)
    word_dropout: float = setting(
        1.0,
        _("A word seen n times is hidden with probability this / (this + n)."),
        low=0,
        high=1000,
    )
    ease_in: float = setting(
        10.0, _("Epochs over which both dropouts rise to their values."), low=0, high=1e6
    )
    weight_decay: float = setting(0.1, _("Pull of the weights towards zero."), low=0, high=10)
    generated: int = setting(
        0,
        _("Synthetic everyday sentences to add to an English or Chinese treebank."),
        low=0,
        high=100_000,
        shape=True,
    )
    simplify: bool = setting(False, _("Read traditional Chinese as simplified."), shape=True)
    vectors: str = setting(
        "", _("Word vectors to read beside a word's spelling: a run, starter or file."), shape=True
    )
    teacher: str = setting(
        "", _("A parser whose trees are learnt for the sentences that have none."), shape=True
    )
    embedding: int = setting(96, _("Width of a word's input vector."), low=2, high=2048, shape=True)
    hidden: int = setting(112, _("LSTM width in each direction."), low=2, high=2048, shape=True)
    layers: int = setting(2, _("LSTM layers."), low=1, high=8, shape=True)
    residual: bool = setting(
        True, _("Each LSTM layer after the first adds to its input."), shape=True
    )


LAB = Lab(
    name="parser",
    summary=_("A transition-based dependency parser, for any CoNLL-U treebank."),
    example="nlplab train parser --data ud-english-ewt --seconds 60",
    settings=ParserSettings,
    reader="nlplab.engine.labs.parser.data:TreeReader",
    trainer="nlplab.engine.labs.parser.trainer:ParserTrainer",
    opener="nlplab.engine.labs.parser.parser:load_parser",
    scorer="nlplab.engine.labs.parser.scoring:score",
    kept=3,
    starter="parser-en",
    datasets=(
        "ud-english-ewt",
        "ud-chinese-gsdsimp",
        "ud-chinese-gsd-r1.4",
        "ud-vietnamese-vtb",
    ),
    unit=N_("words"),
)
