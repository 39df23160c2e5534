"""The encoder-decoder Transformer (Vaswani et al. 2017). Its blocks are in `engine/nn`."""

from torch import Tensor

from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.model import Network, Writer
from nlplab.engine.labs.translator.vocabulary import PAD, Vocabulary
from nlplab.engine.nn.attention import Cache, causal_mask
from nlplab.engine.nn.recorder import Recorder, inside
from nlplab.engine.nn.transformer import BlockShape, Stack, sinusoids


def padding(tokens: Tensor) -> Tensor:
    """(batch, 1, 1, length): the keys that no head of no query may look at."""
    return (tokens == PAD)[:, None, None]


class Transformer(Network):
    def __init__(self, settings: TranslatorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        shape = BlockShape(
            settings.width,
            settings.heads,
            settings.feed_forward,
            settings.dropout,
            settings.norm,
            settings.residuals,
        )
        self.encoder = Stack(shape, settings.encoder_layers)
        self.decoder = Stack(shape, settings.decoder_layers, cross=True)
        self.waves = sinusoids(0, settings.width)

    def place(self, vectors: Tensor, first: int = 0) -> Tensor:
        """Attention ignores order, so each token's position is added to its vector."""
        if self.settings.positions:
            end = first + vectors.size(1)
            if end > len(self.waves):
                self.waves = sinusoids(2 * end, self.settings.width).to(vectors.device)
            vectors = vectors + self.waves[first:end]
        dropped: Tensor = self.embedding_dropout(vectors)
        return dropped

    def encode(self, source: Tensor, recorder: Recorder | None) -> Tensor:
        x = self.place(self.embed(source, self.source_embedding))
        return self.encoder.forward(x, padding(source), recorder=inside(recorder, "encoder"))

    def decoder_mask(self, written: Tensor) -> Tensor:
        if self.settings.causal_mask:  # padding comes last, so this hides it too
            return causal_mask(written.size(1), written.device)
        return padding(written)

    def forward(self, source: Tensor, written: Tensor, recorder: Recorder | None = None) -> Tensor:
        memory = self.encode(source, recorder)
        x = self.place(self.embed(written, self.target_embedding))
        return self.decoder.forward(
            x,
            self.decoder_mask(written),
            memory,
            padding(source),
            recorder=inside(recorder, "decoder"),
        )

    def start(self, source: Tensor, recorder: Recorder | None = None) -> "TransformerWriter":
        return TransformerWriter(self, source, recorder)


class TransformerWriter(Writer):
    """Reads only the newest token at each step: the earlier ones' keys and values are cached.

    It needs no causal mask, since later tokens do not exist yet.
    """

    def __init__(self, network: Transformer, source: Tensor, recorder: Recorder | None) -> None:
        super().__init__(network, source)
        self.transformer, self.recorder = network, inside(recorder, "decoder")
        self.memory = network.encode(source, recorder)
        self.hidden = padding(source) if (source == PAD).any() else None
        self.caches = [{"self": Cache(), "cross": Cache()} for _ in network.decoder.blocks]
        self.length = 0

    def read(self, tokens: Tensor) -> Tensor:
        model = self.transformer
        x = model.place(model.embed(tokens[:, None], model.target_embedding), self.length)
        self.length += 1
        x = model.decoder.forward(x, None, self.memory, self.hidden, self.caches, self.recorder)
        return x[:, 0]

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        for caches in self.caches:
            caches["self"].keep(rows)
            if sentences is not None:  # a sentence's hypotheses share its source's keys
                caches["cross"].keep(sentences)
        if sentences is not None and self.hidden is not None:
            self.hidden = self.hidden[sentences]

    def attention(self) -> Tensor | None:
        """The last layer's cross-attention, as the mean of its heads."""
        return (
            self.recorder.layers("cross.weights")[-1].mean(1).flatten(0, 1)
            if self.recorder
            else None
        )
