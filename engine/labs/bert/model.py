"""BERT with its two pre-training heads, and the weights that it starts from."""

import math

import torch
from torch import Tensor, nn

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.bert.data import MaskedBatch
from nlplab.engine.nn.devices import load_weights
from nlplab.engine.nn.encoder import Bert, Encoder

FASTEST, SLOWEST = 1.5, 0.2  # radians a position


class Pretraining(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.next_sentence = nn.Linear(encoder.shape.width, 2)

    def forward(self, batch: MaskedBatch) -> tuple[Tensor, Tensor]:
        """The states at the chosen positions, and the scores for "b does not follow, b does"."""
        assert isinstance(self.encoder, Bert)
        with_first = nn.functional.pad(batch.positions, (1, 0))
        states = self.encoder.states_at(batch.inputs, with_first)
        return states[:, 1:], self.next_sentence(self.encoder.pool(states[:, 0]))

    def load_head(self, weights: Arrays) -> None:
        head = {name.partition(".")[2]: array for name, array in weights.items()}
        load_weights(self.next_sentence, head)


@torch.no_grad()
def randomise(bert: Bert, log_frequencies: Tensor) -> None:
    """Every matrix is random, so where the heads come to look is up to training alone."""
    bert.randomise()
    for layer in bert.modules():
        if isinstance(layer, nn.Linear):
            layer.weight.normal_(0, 0.6 / math.sqrt(layer.in_features))
    bert.words.weight.normal_(0, 0.05)
    bert.word_bias.copy_(log_frequencies)  # it begins as the word-frequency baseline

    # Positions are fixed sinusoids, as in the first Transformer, since vectors that are learnt
    # on short inputs would know nothing of later positions. An eighth of the width holds them.
    pairs = max(1, bert.shape.width // 16)
    speeds = torch.logspace(math.log10(FASTEST), math.log10(SLOWEST), pairs)
    angles = torch.arange(bert.shape.max_tokens)[:, None] * speeds
    bert.positions.requires_grad_(False).weight.zero_()
    bert.positions.weight[:, : 2 * pairs] = 0.17 * torch.cat([angles.sin(), angles.cos()], 1)
