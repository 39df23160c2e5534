"""The encoder-decoder Transformer (Vaswani et al. 2017). Its blocks are in `engine/nn`."""

import torch
from torch import Tensor

from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.model import Network
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, Vocabulary
from nlplab.engine.nn.decoder import CachedDecoder
from nlplab.engine.nn.masks import causal_mask, padding_mask
from nlplab.engine.nn.positions import add_positions
from nlplab.engine.nn.recorder import Recorder, inside
from nlplab.engine.nn.transformer import BlockShape, Stack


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

    def place(self, vectors: Tensor, first: int = 0) -> Tensor:
        if self.settings.positions:
            vectors = add_positions(vectors, first)
        dropped: Tensor = self.embedding_dropout(vectors)
        return dropped

    def embed_target(self, tokens: Tensor, first: int = 0) -> Tensor:
        return self.place(self.embed(tokens, self.target_embedding), first)

    def encode(self, source: Tensor, recorder: Recorder | None) -> Tensor:
        x, mask = self.place(self.embed(source, self.source_embedding)), padding_mask(source, PAD)
        return self.encoder.forward(x, mask, recorder=inside(recorder, "encoder"))

    def forward(self, source: Tensor, inputs: Tensor, recorder: Recorder | None = None) -> Tensor:
        memory = self.encode(source, recorder)
        if self.settings.causal_mask:  # padding comes last, so this masks it too
            mask = causal_mask(inputs.size(1)).to(inputs.device)
        else:
            mask = padding_mask(inputs, PAD)
        return self.decoder.forward(
            self.embed_target(inputs),
            mask,
            memory=memory,
            memory_mask=padding_mask(source, PAD),
            recorder=inside(recorder, "decoder"),
        )

    @torch.inference_mode()
    def start(self, source: Tensor, recorder: Recorder | None = None) -> CachedDecoder:
        return CachedDecoder(
            self.embed_target,
            self.decoder,
            self.logits,
            prompt=torch.full_like(source[:, :1], BEGIN),
            end=END,
            memory=self.encode(source, recorder),
            memory_mask=padding_mask(source, PAD) if (source == PAD).any() else None,
            recorder=inside(recorder, "decoder"),
        )
