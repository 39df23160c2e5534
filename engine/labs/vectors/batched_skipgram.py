"""`skipgram.update` for a thousand words at once: over 200 times as fast as pair by pair.

The text is cut into short blocks, and each is scored against itself and a few shared negatives in
one matrix product. The pairs are weighted so that, on average, each counts just as often as
`skipgram.pairs` draws it.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from nlplab.engine.labs.vectors.data import Ids, Text
from nlplab.engine.labs.vectors.lab import VectorSettings

NOISE_TABLE = 1 << 20
CROWD = 0.1  # the most that one vector's learning rates may add up to in one step
LOSS_BLOCKS = 8  # of each step, for the curve: logarithms are slow, and learning needs none


def pair_weights(length: int, window: int) -> Tensor:
    """How much each pair of places in a block counts: (length, length)."""
    distance = (torch.arange(length)[:, None] - torch.arange(length)).abs()
    # word2vec draws a window of 1 to `window` words, so it meets near words more often.
    drawn = (window + 1 - distance).clamp(min=0) / window * (distance > 0)
    # Blocks start anywhere, so of the pairs at this distance, this share is not cut apart.
    return drawn / (1 - distance / length)


@dataclass(frozen=True)
class Blocks:
    words: Ids  # (blocks, length + shared): a stretch of text, then negatives
    paragraphs: Ids  # (blocks, length)

    def __len__(self) -> int:
        return len(self.words)

    def part(self, index: int, parts: int) -> "Blocks":
        rows = slice(index * len(self) // parts, (index + 1) * len(self) // parts)
        return Blocks(self.words[rows], self.paragraphs[rows])


class SkipGram:
    def __init__(self, text: Text, settings: VectorSettings, seed: int, device: torch.device):
        self.device, self.negatives = device, settings.negatives
        self.length = max(16, 2 * settings.window + 4)
        self.shared = self.length // 2  # negatives for each block
        self.pair_weights = pair_weights(self.length, settings.window).to(device)
        self.keep_probabilities = text.keep_probabilities(settings.subsample)

        # A tiny text pushes the vectors so little that a full pull would leave nothing of them.
        self.decay = settings.weight_decay * math.sqrt(min(len(text.ids), 2e6))

        counts = text.counts()
        noise = counts**0.75 / (counts**0.75).sum()  # the power gives rare words more turns
        ends = np.rint(np.cumsum(noise) * max(NOISE_TABLE, 20 * len(counts))).astype(int)
        self.noise = np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(ends, prepend=0))

        kept = counts * self.keep_probabilities
        self.steps_per_epoch = max(1, round(kept.sum() / max(settings.batch_words, self.length)))
        # A step adds up all of a word's updates, none knowing of the others. With a tiny or skewed
        # vocabulary hundreds would overshoot together, so a crowded word takes smaller steps.
        turns = np.maximum(kept, noise * kept.sum()) / self.steps_per_epoch
        turns *= (settings.window + 1) * (settings.negatives + 1) / 36
        room = max(1, CROWD / (settings.learning_rate or 1))
        self.damping = torch.tensor(room / np.maximum(turns, room), dtype=torch.float32).to(device)

        start = np.random.default_rng(seed).random((len(counts), settings.dim), np.float32)
        self.centres = torch.from_numpy((2 * start - 1) / settings.dim).to(device)
        self.contexts = torch.zeros_like(self.centres)

    def cut(self, text: Text, random: np.random.Generator) -> Blocks:
        """One pass over the text: thinned, cut at a random offset, and shuffled."""
        text = text.thinned(self.keep_probabilities, random)
        before = int(random.integers(self.length))
        after = self.length - (before + len(text.ids)) % self.length
        alone = -1 - np.arange(self.length, dtype=np.int32)  # padding is in nobody's paragraph
        paragraphs = np.concatenate([alone[:before], text.paragraphs, alone[-after:]])
        words = np.pad(text.ids, (before, after)).reshape(-1, self.length)
        order = random.permutation(len(words))
        drawn = self.draw_negatives((len(words), self.shared), random)
        return Blocks(np.hstack([words[order], drawn]), paragraphs.reshape(words.shape)[order])

    def draw_negatives(self, shape: int | tuple[int, int], random: np.random.Generator) -> Ids:
        return self.noise.take(random.integers(len(self.noise), size=shape))

    def learn(self, blocks: Blocks, learning_rate: float) -> float:
        """One step of gradient descent. Returns the loss of the first few blocks."""
        ids, centres, contexts, weights = self._look_up(blocks)
        length, dim = self.length, centres.size(-1)
        scores = centres.bmm(contexts.mT)  # (blocks, length, length + shared)
        loss = self._loss(scores[:LOSS_BLOCKS], weights[:LOSS_BLOCKS])
        # The loss's gradient for a score is its sigmoid, less 1 if the words are near.
        errors = scores.sigmoid_()
        errors[:, :, :length] -= 1
        errors *= weights
        step_sizes = self.damping.take(ids) * -learning_rate
        centre_steps = (errors * step_sizes[:, :length, None]).bmm(contexts)
        context_steps = (errors * step_sizes[:, None, :]).mT.bmm(centres)
        self.centres.index_add_(0, ids[:, :length].flatten(), centre_steps.view(-1, dim))
        self.contexts.index_add_(0, ids.flatten(), context_steps.view(-1, dim))
        return loss

    def shrink(self, learning_rate: float) -> None:
        """A whole pass's weight decay. Without it, many passes learn rare words by heart."""
        for table in (self.centres, self.contexts):
            table *= math.exp(-learning_rate * self.decay)

    def loss(self, blocks: Blocks) -> float:
        _, centres, contexts, weights = self._look_up(blocks)
        return self._loss(centres.bmm(contexts.mT), weights)

    def _look_up(self, blocks: Blocks) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        ids = torch.from_numpy(blocks.words).to(self.device, torch.int64)
        together = blocks.paragraphs[:, :, None] == blocks.paragraphs[:, None, :]
        near = torch.from_numpy(together.astype(np.float32)).to(self.device) * self.pair_weights
        # Each true pair is owed so many negatives; the shared ones split that weight.
        owed = near.sum(2, keepdim=True) * (self.negatives / self.shared)
        weights = torch.cat([near, owed.expand(-1, -1, self.shared)], 2)
        centres = torch.embedding(self.centres, ids[:, : self.length])  # (blocks, length, dim)
        return ids, centres, torch.embedding(self.contexts, ids), weights

    def _loss(self, scores: Tensor, weights: Tensor) -> float:
        """-log sigmoid(score) for a true pair, plus -log sigmoid(-score) for its negatives."""
        near = weights[:, :, : self.length]
        total = (softplus(scores) * weights).sum() - (scores[:, :, : self.length] * near).sum()
        return total.item() / max(near.sum().item(), 1e-9)
