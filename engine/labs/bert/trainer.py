"""Pre-training: fill in masked tokens, and say whether the second sentence follows the first."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.cache import cached
from nlplab.engine.data.corpus import paragraphs
from nlplab.engine.data.pieces import OwnPieces, pieces_from_json
from nlplab.engine.data.texts import TextReader, documents
from nlplab.engine.labs.bert.data import MaskedBatch, MaskedText
from nlplab.engine.labs.bert.lab import MAX_TOKENS, BertSettings
from nlplab.engine.labs.bert.masking import masked_loss
from nlplab.engine.labs.bert.model import Pretraining, randomise
from nlplab.engine.labs.bert.sampled_loss import sampled_loss
from nlplab.engine.labs.bert.scoring import SCORED_TOKENS, masked_scores
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import N_, _
from nlplab.engine.nn.encoder import Bert, Shape, set_dropout
from nlplab.engine.nn.losses import log_frequencies
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.trainer import DevScores, Job

QUICK_TOKENS = 16_000  # scored at each checkpoint but the last
NEXT_SENTENCE_WEIGHT = 0.5  # one noisy answer a row would drown the masks of a small batch
FIRST_WINDOW = 6  # tokens


def window_at(step: int, settings: BertSettings) -> int:
    """How many tokens each input of this step has.

    Random heads look everywhere alike, and among 32 tokens the few that matter are drowned, for
    thousands of steps. Among four they are not, and attention sharpens as the inputs grow.
    """
    if step < settings.ease_in:
        return int(FIRST_WINDOW * (settings.window / FIRST_WINDOW) ** (step / settings.ease_in))
    if step % 8 == 0:  # now and then a long one, so that long texts are not strange to it
        return max(settings.window, min(4 * settings.window, settings.batch_tokens, MAX_TOKENS))
    return settings.window


def _learn(texts: list[str], size: int, simplify: bool) -> Checkpoint:
    return Checkpoint({}, OwnPieces.learn(texts, size, simplify).to_json())


class BertTrainer(NetworkTrainer[Pretraining]):
    def __init__(self, job: Job[BertSettings]) -> None:
        super().__init__(job)
        self.settings = settings = job.settings
        size = settings.width * settings.layers
        tokens = max(settings.batch_tokens, settings.window)
        require_memory(size * (200 * settings.width + 100 * tokens) + 4e3 * tokens, _("This"))
        splits = job.read(TextReader())
        train, dev = documents(splits.train), documents(splits.dev)
        if job.data.synthetic and settings.next_sentence:
            job.note(
                _("Demo sentences are unrelated, so the next one can only be learnt by heart.")
            )
        if job.checkpoint:
            pieces = pieces_from_json(job.checkpoint.meta["pieces"])
        else:
            job.doing(_("learning subwords"))
            learnt = cached(_learn, paragraphs(train), settings.vocabulary, settings.simplify)
            pieces = pieces_from_json(learnt.meta)
        job.doing(_("cutting the text into pieces"))
        self.train, self.dev = MaskedText(train, pieces), MaskedText(dev, pieces)
        self.baseline = log_frequencies(self.train.counts)
        self.frequencies = self.baseline.exp().to(self.device)

        sizes = settings.width, settings.heads, settings.layers, 2 * settings.width
        self.bert = Bert(Shape(len(pieces), *sizes, MAX_TOKENS))
        randomise(self.bert, self.baseline)
        network = Pretraining(self.bert)
        set_dropout(network, settings.dropout)
        meta = {
            "encoder": self.bert.to_json(),
            "pieces": pieces.to_json(),
            "counts": self.train.counts.tolist(),
        }
        recipe = Recipe(settings.learning_rate, settings.weight_decay, warm_up=0.01)
        self.prepare(network, recipe, meta)

    def loss(self, step: int, progress: float) -> Loss:
        settings, window = self.settings, window_at(step, self.settings)
        pairs = settings.next_sentence and step >= settings.ease_in
        batch = self._batch(step, max(1, settings.batch_tokens // window), window, pairs)
        states, pair_scores = self.network(batch)
        total = self._masked_loss(states.flatten(0, 1), batch.targets.flatten())
        curves = {"loss": total.item()}
        if batch.follows is not None:
            next_sentence_loss = cross_entropy(pair_scores, batch.follows)
            total = total + NEXT_SENTENCE_WEIGHT * next_sentence_loss
            curves["nsp_loss"] = next_sentence_loss.item()
        elif settings.next_sentence:
            curves["nsp_loss"] = self._untaught_next_sentence_loss(step)
        return Loss(total, curves, batch.inputs.ids.numel())

    def _batch(self, step: int, rows: int, window: int, pairs: bool) -> MaskedBatch:
        random = np.random.default_rng([self.seed, step])
        return self.train.batch(random, rows, window, self.settings.mask_share, pairs, self.device)

    @torch.no_grad()
    def _untaught_next_sentence_loss(self, step: int) -> float:
        """For its curve alone: short inputs that are half unrelated text teach nothing."""
        batch = self._batch(step, 2, self.settings.window, pairs=True)
        assert batch.follows is not None
        return cross_entropy(self.network(batch)[1], batch.follows).item()

    def _masked_loss(self, states: Tensor, targets: Tensor) -> Tensor:
        states, words, bias = self.bert.word_head(states), self.bert.words, self.bert.word_bias
        if masked_loss.is_replaced:
            return masked_loss(states, words.weight, bias, targets)
        return sampled_loss(states, words.weight, bias, targets, self.frequencies)

    def evaluate(self, final: bool) -> DevScores:
        tokens = SCORED_TOKENS if final else QUICK_TOKENS
        tokens = int(tokens * min(1, 2e6 / self.bert.shape.token_cost))
        window, pairs = self.settings.window, self.settings.next_sentence
        scores, masked = masked_scores(self.network, self.dev, self.baseline, window, pairs, tokens)
        return DevScores(scores, masked, None, N_("masked tokens"))
