"""The Translate lab's entry in the catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass

from nlplab.engine.errors import InputError
from nlplab.engine.labs import Lab
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import Value, setting

ARCHITECTURES = ("transformer", "lstm", "lstm-plain", "nat")


@dataclass(frozen=True)
class TranslatorSettings:
    arch: str = setting("transformer", _("The kind of model."), choices=ARCHITECTURES, shape=True)
    source: str = setting(
        "",
        _("Translate from this language (de), or a table's column by name or number."),
        shape=True,
        column=True,
    )
    target: str = setting(
        "", _("Translate into this language (en) or column."), shape=True, column=True
    )
    simplify: bool = setting(
        False,
        _("Fold Chinese into simplified characters, and punctuation into one form."),
        shape=True,
    )
    oversample: int = setting(
        1, _("Times that an epoch holds the last data set of a+b."), low=1, high=100, shape=True
    )
    swaps: int = setting(
        0,
        _("Synthetic pairs to add, with a word or number swapped. For Chinese and English."),
        low=0,
        high=1_000_000,
        shape=True,
    )

    learning_rate: float = setting(0.008, _("Peak learning rate."), low=0, high=1e30)
    optimiser: str = setting(
        "muon", _("How the layers' matrices are updated."), choices=("muon", "adamw"), shape=True
    )
    precision: str = setting(
        "auto",
        _("Of the products in training. auto: bfloat16, if it is quicker on this processor."),
        choices=("auto", "float32", "bfloat16"),
    )
    batch_tokens: int = setting(1200, _("Tokens of each side in one step."), low=1, high=100_000)
    weight_decay: float = setting(0.1, _("Pull of the weights towards zero."), low=0, high=10)
    dropout: float = setting(0.0, _("Share of each layer's output zeroed."), low=0, high=0.9)
    embedding_dropout: float = setting(0.1, _("Share of each embedding zeroed."), low=0, high=0.9)
    word_dropout: float = setting(0.0, _("Share of input tokens blanked out."), low=0, high=0.9)
    label_smoothing: float = setting(0.1, _("Share of the target spread evenly."), low=0, high=0.9)
    scheduled_sampling: float = setting(
        0.0,
        _(
            "By the end, this share of the decoder's inputs are its own guesses. 0: teacher "
            "forcing."
        ),
        low=0,
        high=1,
    )

    width: int = setting(128, _("Width of a token's vector."), low=2, high=4096, shape=True)
    encoder_layers: int = setting(2, _("Layers that read the source."), low=1, high=48, shape=True)
    decoder_layers: int = setting(2, _("Layers that write the target."), low=1, high=48, shape=True)
    heads: int = setting(4, _("Attention heads in a layer."), low=1, high=64, shape=True)
    feed_forward: int = setting(
        256,
        _("Inner width of the feed-forward layers. 0 removes them."),
        low=0,
        high=32768,
        shape=True,
    )
    norm: str = setting(
        "pre",
        _("Layer norm before each sublayer, after it, or nowhere."),
        choices=("pre", "post", "none"),
        shape=True,
    )
    positions: bool = setting(True, _("Add sinusoidal positions to the tokens."), shape=True)
    residuals: bool = setting(True, _("Add each sublayer's input to its output."), shape=True)
    causal_mask: bool = setting(True, _("Mask the decoder's later tokens in training."), shape=True)
    nat_length: str = setting(
        "classifier",
        _("How nat finds the length: predict it, or fill --nat-slots and cut at the end token."),
        choices=("classifier", "fixed"),
        shape=True,
    )
    nat_slots: int = setting(32, _("The fixed length of nat."), low=2, high=1024, shape=True)

    source_pieces: int = setting(
        4000, _("Subwords of the source."), low=1, high=100_000, shape=True
    )
    target_pieces: int = setting(
        3000, _("Subwords of the target."), low=1, high=100_000, shape=True
    )
    max_length: int = setting(
        128, _("The most pieces in one sentence."), low=2, high=1024, shape=True
    )

    def __post_init__(self) -> None:
        if not self.is_lstm and self.width % self.heads:
            message = _("--width {width} cannot be shared among --heads {heads}.")
            raise InputError(message.format(width=self.width, heads=self.heads))
        if self.arch == "nat" and self.scheduled_sampling:
            raise InputError(
                _("nat reads none of its own output, so it has no --scheduled-sampling.")
            )

    @property
    def is_lstm(self) -> bool:
        return self.arch.startswith("lstm")

    @staticmethod
    def presets(given: Mapping[str, Value]) -> dict[str, Value]:
        layers = 1 if str(given.get("arch")).startswith("lstm") else 2
        # A wider model needs shorter steps, and so does AdamW.
        peak = 0.004 if given.get("optimiser") == "adamw" else 0.008
        peak = round(peak * min(1.0, 128 / int(given.get("width", 128))), 5)
        return {"encoder_layers": layers, "decoder_layers": layers, "learning_rate": peak}


LAB = Lab(
    name="translator",
    summary=_("A Transformer, LSTM or non-autoregressive translator, for any sentence pairs."),
    example="nlplab train translator --data multi30k --source de --target en --seconds 300",
    settings=TranslatorSettings,
    reader="nlplab.engine.labs.translator.data:PairReader",
    trainer="nlplab.engine.labs.translator.trainer:TranslatorTrainer",
    opener="nlplab.engine.labs.translator.answers:OpenTranslator",
    kept=2,
    scorer="nlplab.engine.labs.translator.scoring:score",
    starter="translator-zh-en",
    datasets=("tatoeba-cmn-eng", "tatoeba-cmn-eng-2025", "multi30k", "tatoeba-fra-eng"),
    unit=N_("tokens"),
    probes={
        "beam": "nlplab.engine.labs.translator.scoring:at_width",
        "swap-encoder": "nlplab.engine.labs.translator.scoring:with_other_encoder",
    },
)
