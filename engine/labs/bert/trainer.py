"""Pre-training: fill in masked tokens, and say whether the second sentence follows the first."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.data.corpus import paragraphs
from nlplab.engine.data.pieces import OwnPieces, pieces_from_json
from nlplab.engine.data.texts import TextReader, documents
from nlplab.engine.labs.bert.head_start import head_start
from nlplab.engine.labs.bert.lab import MAX_TOKENS, BertSettings
from nlplab.engine.labs.bert.masking import SCORED_SHARE, Exercise, Stream
from nlplab.engine.machine import require_memory
from nlplab.engine.nn.devices import load_weights
from nlplab.engine.nn.encoder import Bert, Encoder, Shape, set_dropout
from nlplab.engine.nn.losses import IGNORED, log_frequencies
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.trainer import DevScores, Job, beside

QUICK_TOKENS, SCORED_TOKENS = 16_000, 200_000  # at a checkpoint; at the end and in `eval`
RIVALS = 1000  # wrong words that a step draws, besides those in its batch
NEXT_SENTENCE_WEIGHT = 0.5  # one noisy verdict a row would drown the masks of a small batch


class Pretraining(nn.Module):
    def __init__(self, encoder: Encoder, next_sentence: bool) -> None:
        super().__init__()
        self.encoder, self.pairs = encoder, next_sentence
        self.next_sentence = nn.Linear(encoder.shape.width, 2)

    def forward(self, exercise: Exercise) -> tuple[Tensor, Tensor]:
        """The states at the chosen positions, and the scores for "b does not follow, b does"."""
        assert isinstance(self.encoder, Bert)
        with_first = nn.functional.pad(exercise.positions, (1, 0))
        states = self.encoder.states_at(exercise.batch, with_first)
        return states[:, 1:], self.next_sentence(self.encoder.pool(states[:, 0]))

    def load_head(self, weights: Arrays) -> None:
        head = {name.partition(".")[2]: array for name, array in weights.items()}
        load_weights(self.next_sentence, head)


@torch.no_grad()
def masked_scores(
    network: Pretraining, stream: Stream, baseline: Tensor, window: int, tokens: int
) -> tuple[dict[str, float], int]:
    """Scores over the whole vocabulary, on the same masks every time; and how many those were."""
    encoder, device = network.eval().encoder, network.next_sentence.weight.device
    random = np.random.default_rng(0)
    sums: Any = Counter()
    tokens = max(1, min(tokens, max(4 * len(stream.ids), 2048)))
    rows, baseline = max(1, min(2048, tokens) // window), baseline.to(device)
    for _ in range(-(-tokens // (rows * window))):
        exercise = stream.exercise(random, rows, window, SCORED_SHARE, network.pairs, device)
        if exercise.follows is not None and isinstance(encoder, Bert):
            states, verdicts = network(exercise)
            scores = encoder.word_scores(states)
            sums["nsp_loss"] += _loss_sum(verdicts, exercise.follows)
            sums["nsp_right"] += int((verdicts.argmax(1) == exercise.follows).sum())
            sums.update(pairs=rows, following=int(exercise.follows.sum()))
        else:
            scores = encoder.guess(exercise.batch, exercise.positions)
        real = exercise.targets != IGNORED
        scores, targets = scores[real], exercise.targets[real]
        sums.update(
            masked=len(targets),
            loss=_loss_sum(scores, targets),
            right=int((scores.argmax(1) == targets).sum()),
            baseline_loss=-baseline[targets].sum().item(),
            baseline_right=int((baseline.argmax() == targets).sum()),
        )
    masked = max(1, sums["masked"])
    found, usual = (
        {"loss": sums[f"{who}loss"] / masked, "accuracy": 100 * sums[f"{who}right"] / masked}
        for who in ("", "baseline_")
    )
    if pairs := sums["pairs"]:
        found |= {"nsp_accuracy": 100 * sums["nsp_right"] / pairs}
        usual |= {"nsp_accuracy": 100 * max(sums["following"], pairs - sums["following"]) / pairs}
    second = {"nsp_loss": sums["nsp_loss"] / pairs} if pairs else {}
    return beside(found, usual) | second, sums["masked"]


def _loss_sum(scores: Tensor, targets: Tensor) -> float:
    return nn.functional.cross_entropy(scores, targets, reduction="sum").item()


def sampled_loss(bert: Bert, states: Tensor, targets: Tensor, frequencies: Tensor) -> Tensor:
    """Cross-entropy against a sample of the vocabulary (Jean et al. 2015), for a third of the work.

    A word that is in the sample with chance p stands for 1/p words like it.
    """
    drawn = (RIVALS * frequencies.sqrt() / frequencies.sqrt().sum()).clamp(max=1)
    chance = 1 - (1 - drawn) * torch.exp(-len(targets) * frequencies)  # drawn, or some target
    chosen = torch.rand_like(drawn) < drawn
    chosen[targets.clamp(min=0)] = True
    words, place = chosen.nonzero()[:, 0], chosen.cumsum(0) - 1
    scores = nn.functional.linear(
        bert.word_head(states),
        bert.words.weight.index_select(0, words),
        bert.word_bias[words] - chance[words].log(),
    )
    real = targets != IGNORED
    wanted = torch.where(real, place[targets.clamp(min=0)], IGNORED)
    losses = nn.functional.cross_entropy(scores, wanted, reduction="none")[real]
    own = chance[targets[real]]  # the right word stands only for itself, so undo its correction
    losses = losses + torch.log((1 - torch.exp(-losses) * (1 - own)) / own)
    return losses.sum() / max(1, len(losses))


class Pretrainer(NetworkTrainer[Pretraining]):
    def __init__(self, job: Job[BertSettings]) -> None:
        super().__init__(job)
        self.settings = settings = job.settings
        size = settings.width * settings.layers
        tokens = max(settings.batch_tokens, settings.window)
        require_memory(size * (200 * settings.width + 100 * tokens) + 4e3 * tokens, "This")
        splits = job.read(TextReader())
        train, dev = documents(splits.train), documents(splits.dev)
        if job.data.synthetic and settings.next_sentence:
            job.note("Demo sentences are unrelated, so the next one can only be learnt by heart.")
        if job.checkpoint:
            pieces = pieces_from_json(job.checkpoint.meta["pieces"])
        else:
            job.doing("learning subwords")
            pieces = OwnPieces.learn(paragraphs(train), settings.vocabulary)
        job.doing("cutting the text into pieces")
        self.train, self.dev = Stream(train, pieces), Stream(dev, pieces)
        self.baseline = log_frequencies(self.train.counts)
        self.frequencies = self.baseline.exp().to(self.device)

        sizes = settings.width, settings.heads, settings.layers, 2 * settings.width
        self.bert = Bert(Shape(len(pieces), *sizes, MAX_TOKENS))
        head_start(self.bert, self.baseline)
        network = Pretraining(self.bert, settings.next_sentence)
        set_dropout(network, settings.dropout)
        meta = {
            "encoder": self.bert.to_json(),
            "pieces": pieces.to_json(),
            "counts": self.train.counts.tolist(),
        }
        self.prepare(network, Recipe(settings.learning_rate, settings.weight_decay), meta)

    def loss(self, step: int, progress: float) -> Loss:
        settings = self.settings
        exercise = self.train.exercise(
            np.random.default_rng([self.seed, step]),
            max(1, settings.batch_tokens // settings.window),
            *(settings.window, settings.mask_share, settings.next_sentence, self.device),
        )
        states, verdicts = self.network(exercise)
        targets = exercise.targets.flatten()
        losses = {"loss": sampled_loss(self.bert, states.flatten(0, 1), targets, self.frequencies)}
        total = losses["loss"]
        if exercise.follows is not None:
            losses["nsp_loss"] = nn.functional.cross_entropy(verdicts, exercise.follows)
            total = total + NEXT_SENTENCE_WEIGHT * losses["nsp_loss"]
        values = {name: loss.item() for name, loss in losses.items()}
        return Loss(total, values, exercise.batch.ids.numel())

    def evaluate(self, final: bool) -> DevScores:
        tokens = SCORED_TOKENS if final else QUICK_TOKENS
        tokens = int(tokens * min(1, 2e6 / self.bert.shape.token_cost))
        window = self.settings.window
        scores, masked = masked_scores(self.network, self.dev, self.baseline, window, tokens)
        return DevScores(scores, masked, None, "masked tokens")
