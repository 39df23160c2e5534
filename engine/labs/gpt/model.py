"""A GPT (Radford et al. 2018): a stack of Transformer blocks that predicts each next token.

    tokens -> embedding -> blocks, each of causal self-attention and feed-forward -> logits

The causal mask lets a token look only backwards, so one pass over a text makes a prediction at
every position, and each of them is a training example. The blocks are in `nn/transformer.py`.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from nlplab.engine.labs.gpt.sizes import ROTARY_BASE, Sizes
from nlplab.engine.nn.decoder import CachedDecoder
from nlplab.engine.nn.masks import causal_mask
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.transformer import BlockShape, Stack


@dataclass(frozen=True)
class GptShape:
    vocabulary: int
    context: int  # the most tokens that it reads at once
    layers: int
    block: BlockShape

    @classmethod
    def ours(cls, vocabulary: int, sizes: Sizes, dropout: float = 0.0) -> "GptShape":
        """What is trained here. Published models fill in the block's shape in other ways."""
        layers, width, heads, context = sizes
        block = BlockShape(width, heads, 4 * width, dropout, rotary=ROTARY_BASE)
        return cls(vocabulary, context, layers, block)


class Gpt(nn.Module):
    def __init__(self, shape: GptShape) -> None:
        super().__init__()
        self.shape, width = shape, shape.block.width
        self.embedding = nn.Embedding(shape.vocabulary, width)
        # GPT-2 learns a vector for each position. Rotary positions act inside attention instead.
        self.position_embedding = None if shape.block.rotary else nn.Embedding(shape.context, width)
        self.dropout = nn.Dropout(shape.block.dropout)
        self.stack = Stack(shape.block, shape.layers)
        self.unembedding = nn.Linear(width, shape.vocabulary, bias=False)

        # With every output layer at zero, each block begins by changing nothing and every token
        # is equally likely. There is then no noise to unlearn, and long steps are safe at once.
        for name, parameter in self.named_parameters():
            if ".output." in name or name.startswith("unembedding"):
                nn.init.zeros_(parameter)

    def embed(self, tokens: Tensor, first: int = 0) -> Tensor:
        """(batch, length) -> (batch, length, width). The first token has the position `first`."""
        x: Tensor = self.embedding(tokens)
        if self.position_embedding is not None:
            x = x + self.position_embedding.weight[first : first + tokens.size(1)]
        return self.dropout(x) if self.training else x

    def states(self, tokens: Tensor, recorder: Recorder | None = None) -> Tensor:
        """(batch, length) -> (batch, length, width): what each token makes of those up to it."""
        mask = causal_mask(tokens.size(1)).to(tokens.device)
        return self.stack.forward(self.embed(tokens), mask, recorder=recorder)

    def forward(self, tokens: Tensor, recorder: Recorder | None = None) -> Tensor:
        """(batch, length) -> (batch, length, vocabulary): the logits of each next token."""
        logits: Tensor = self.unembedding(self.states(tokens, recorder))
        return logits

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """In nats a token. The targets are the inputs moved on by one: teacher forcing."""
        return nn.functional.cross_entropy(self(inputs).flatten(0, 1), targets.flatten())

    def decoder(
        self, prompt: list[int], end: int, banned: Tensor, recorder: Recorder | None = None
    ) -> CachedDecoder:
        """Ready to write after the prompt. `banned` is True for the tokens that it must not."""

        def logits(states: Tensor) -> Tensor:
            return self.unembedding.forward(states).masked_fill(banned, -torch.inf)

        return CachedDecoder(
            self.embed, self.stack, logits, torch.tensor([prompt]), end, recorder=recorder
        )
