"""The GPT lab's entry in the catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass

from nlplab.engine.errors import InputError
from nlplab.engine.labs import Family, Lab
from nlplab.engine.labs.gpt.architectures import fits_our_blocks
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import Value, automatic, setting


@dataclass(frozen=True)
class GptSettings:
    tokens: str = setting(
        "auto",
        _("Characters, or byte-level BPE. auto: characters, unless it is a long text of words."),
        choices=("auto", "char", "bpe"),
        shape=True,
    )
    lines: str = setting(
        "auto",
        _("Whether each line is an item of its own, such as a name, or part of a running text."),
        choices=("auto", "items", "text"),
        shape=True,
    )
    demo: str = setting(
        "sentences",
        _("What the demo data is: made-up sentences, or random tokens that repeat."),
        choices=("sentences", "repeats"),
        shape=True,
    )

    layers: int | None = automatic(int, _("Transformer blocks."), low=1, high=48, shape=True)
    width: int | None = automatic(
        int, _("Width of a token's vector."), low=2, high=4096, shape=True
    )
    heads: int | None = automatic(int, _("Attention heads in a layer."), low=1, high=64, shape=True)
    context: int | None = automatic(int, _("Tokens that it sees."), low=4, high=8192, shape=True)
    pieces: int | None = automatic(
        int, _("The most tokens in a BPE vocabulary."), low=257, high=100_000, shape=True
    )

    learning_rate: float | None = automatic(float, _("Peak learning rate."), low=0, high=1e30)
    embedding_boost: float = setting(
        8.0, _("The embeddings' learning rate is so many times the others'."), low=0, high=1000
    )
    optimiser: str = setting(
        "muon", _("How the layers' matrices are updated."), choices=("muon", "adamw"), shape=True
    )
    batch_tokens: int | None = automatic(int, _("Tokens in one step."), low=1, high=1_000_000)
    weight_decay: float | None = automatic(
        float, _("Pull of the weights towards zero."), low=0, high=10
    )
    dropout: float | None = automatic(
        float, _("Share of each layer's output zeroed."), low=0, high=0.9
    )
    precision: str = setting(
        "auto",
        _("Of the products in training. auto: bfloat16, if the processor has instructions for it."),
        choices=("auto", "float32", "bfloat16"),
    )
    max_characters: int = setting(
        20_000_000,
        _("Of a longer text, learn from so many, spread evenly over it."),
        low=1000,
        high=2_000_000_000,
        shape=True,
    )

    def __post_init__(self) -> None:
        if self.width and self.width % (2 * (self.heads or 1)):
            heads = _("each of --heads {heads}", heads=self.heads) if self.heads else _("a head")
            message = _(
                "--width {width} must give {heads} an even share: rotary positions turn its "
                "numbers in pairs."
            )
            raise InputError(message.format(width=self.width, heads=heads))

    @staticmethod
    def presets(given: Mapping[str, Value]) -> dict[str, Value]:
        # A random token has no meaning to learn, and copying it is hard while its vector drifts.
        return {"embedding_boost": 0.2} if given.get("demo") == "repeats" else {}


LAB = Lab(
    name="gpt",
    summary=_("A GPT that learns to continue any text, or to make up more lines like a list's."),
    example="nlplab train gpt --data tinyshakespeare",
    settings=GptSettings,
    reader="nlplab.engine.labs.gpt.data:GptReader",
    trainer="nlplab.engine.labs.gpt.trainer:GptTrainer",
    opener="nlplab.engine.labs.gpt.answers:OpenGpt",
    scorer="nlplab.engine.labs.gpt.scoring:score",
    starter="gpt-stories",
    datasets=("tinyshakespeare", "names", "tinystories"),
    unit=N_("tokens"),
    exports={"hf": "nlplab.engine.labs.gpt.export:write_hf"},
    serves=fits_our_blocks,
    served=Family(
        opener="nlplab.engine.labs.gpt.published_answers:OpenPublishedGpt",
        scorer="nlplab.engine.labs.gpt.scoring:score_published",
        kept=2,
    ),
)
