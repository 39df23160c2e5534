"""Training a GPT: cut windows from the text at random, and predict every next token in them."""

import random

import numpy as np
import torch

from nlplab.engine.data.stream import Ids, Stream
from nlplab.engine.errors import InputError
from nlplab.engine.labs.gpt import sizes
from nlplab.engine.labs.gpt.data import GptReader, at_most, characters_in
from nlplab.engine.labs.gpt.lab import GptSettings
from nlplab.engine.labs.gpt.model import Gpt, GptShape
from nlplab.engine.labs.gpt.scoring import Windows, measure, repeat_scores
from nlplab.engine.labs.gpt.vocabulary import Vocabulary, learn_bpe, learn_characters, stream_of
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.runs.config import Budget
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.precision import uses_bfloat16
from nlplab.engine.training.trainer import DevScores, Job

DEV_SAMPLE, DEV_MOST = 8_000, 200_000  # tokens scored at each checkpoint, and at the last
DEV_CHARACTERS = 1_000_000
MOST_EPOCHS = 30  # in a run with no budget: more would only memorise a short text
REPEAT_STEPS = 400  # the fall comes at about 150, so the checkpoints show it
OPERATIONS_A_SECOND = 8e10  # about what one core does: to foresee how often the text is read


class GptTrainer(NetworkTrainer[Gpt]):
    def __init__(self, job: Job[GptSettings]) -> None:
        super().__init__(job)
        self.budget = job.run.config().budget if job.run else Budget()
        self.on_repeats = job.data.synthetic and job.settings.demo == "repeats"
        reader = GptReader(job.settings)
        splits = job.read(reader)
        items = job.settle("lines", "items" if reader.items else "text") == "items"
        texts = at_most(splits.train, job.settings.max_characters)
        if (whole := characters_in(splits.train)) > job.settings.max_characters:
            message = _(
                "Of its {whole:,} characters, {learnt:,} are learnt from (--max-characters)."
            )
            job.note(message.format(whole=whole, learnt=sum(map(len, texts))))

        job.doing(_("cutting the text into tokens"))
        if items:  # or else a sorted list would give away how the next item begins
            random.Random(0).shuffle(texts)
        self.vocabulary, self.stream = self._tokenize(job, texts, items)
        shape = self._choose_sizes(job)
        dev = at_most(splits.dev, DEV_CHARACTERS)
        self.dev = Windows.of(dev, self.vocabulary, shape.context)
        self.dev_is_whole = characters_in(splits.dev) <= DEV_CHARACTERS

        network = Gpt(shape)
        weights = sum(parameter.numel() for parameter in network.parameters())
        kinds = shape.vocabulary - len(self.vocabulary.unseen)
        message = _(
            "Tokens: {count:,}, of {kinds:,} kinds. Layers: {layers}. Width: {width}. Context: "
            "{context}. Weights: {weights:,}."
        )
        sizes = {"layers": shape.layers, "width": shape.block.width, "context": shape.context}
        job.note(message.format(count=len(self.stream.ids), kinds=kinds, weights=weights, **sizes))
        self.prepare(network, self._recipe(job, shape), self.vocabulary.to_json())

    def _tokenize(
        self, job: Job[GptSettings], texts: list[str], items: bool
    ) -> tuple[Vocabulary, Stream]:
        if job.checkpoint:
            vocabulary = Vocabulary.from_json(job.checkpoint.meta)
            return vocabulary, stream_of(vocabulary.pieces.tokenizer, texts)
        kind = "bpe" if job.settings.pieces else sizes.tokens_for(texts, items)
        if job.settle("tokens", kind) == "bpe":
            most = job.settle("pieces", sizes.pieces_for(sizes.seconds_of(self.budget)))
            tokenizer = learn_bpe(texts, most)
        else:
            tokenizer = learn_characters(texts)
        stream = stream_of(tokenizer, texts)
        if len(stream.ids) < 2:
            raise InputError(
                _("{data} has only one token, so nothing comes next in it.", data=job.data.name)
            )
        return Vocabulary.of(tokenizer, items, np.unique(stream.ids).tolist()), stream

    def _choose_sizes(self, job: Job[GptSettings]) -> GptShape:
        seconds, tokens = sizes.seconds_of(self.budget), len(self.stream.ids)
        size = sizes.FOR_REPEATS if self.on_repeats else sizes.choice_for(seconds, tokens)
        share = 2 * (job.settings.heads or 1)
        width = job.settle("width", -(-size.width // share) * share)
        heads = job.settle("heads", sizes.heads_for(width, size.head_width))
        layers = job.settle("layers", size.layers)
        if self.vocabulary.items:
            item_ends = np.flatnonzero(self.stream.ids == self.vocabulary.start)
            longest = int(np.diff(item_ends, prepend=-1).max())
            context = job.settle("context", min(max(16, longest), 256))
        else:
            context = job.settle("context", max(4, min(size.context, tokens - 1)))
        batch_tokens = job.settle("batch_tokens", min(size.batch_tokens, max(256, tokens)))
        self.rows = max(1, batch_tokens // context)

        vocabulary, step_tokens = len(self.vocabulary), self.rows * context
        weights = 12 * layers * width**2 + 2 * vocabulary * width
        activations = step_tokens * (layers * (24 * width + 2 * heads * context) + 3 * vocabulary)
        require_memory(4 * (10 * weights + activations), _("Training this model"))
        steps = self.budget.steps or seconds * OPERATIONS_A_SECOND / (6 * weights * step_tokens)
        enough = REPEAT_STEPS if self.on_repeats else max(200, MOST_EPOCHS * tokens // step_tokens)
        if not self.budget.given and enough < steps:
            steps = self.planned_steps = enough
        self.epochs = steps * step_tokens / tokens
        dropout = job.settle("dropout", sizes.dropout_for(self.epochs))
        return GptShape.ours(vocabulary, sizes.Sizes(layers, width, heads, context), dropout)

    def _recipe(self, job: Job[GptSettings], shape: GptShape) -> Recipe:
        optimiser = job.settings.optimiser
        return Recipe(
            job.settle("learning_rate", sizes.learning_rate_for(shape.block.width, optimiser)),
            job.settle("weight_decay", sizes.weight_decay_for(self.epochs)),
            warm_up=0.02,
            muon=optimiser == "muon",
            boosts={"embedding.weight": job.settings.embedding_boost},
            bfloat16=uses_bfloat16(job, self.device),  # 1.3 to 2.5 times as fast
        )

    def windows(self, step: int) -> Ids:
        """(rows, context + 1) tokens."""
        context = self.network.shape.context
        if self.vocabulary.items:  # a row begins with the line break before an item
            dice = np.random.default_rng([self.seed, step])
            starts = self.stream.random_starts(dice, self.rows, context) - 1
        else:
            starts = self.stream.epoch_starts(self.seed, step, self.rows, context)
        return self.stream.cut(starts, context + 1)

    def loss(self, step: int, progress: float) -> Loss:
        windows = torch.from_numpy(self.windows(step)).to(self.device)
        inputs, targets = windows[:, :-1], windows[:, 1:]
        loss = self.network.loss(inputs, targets)
        return Loss(loss, {"loss": loss.item()}, targets.numel())

    def evaluate(self, final: bool) -> DevScores:
        sample = self.dev.sample(DEV_MOST if final else DEV_SAMPLE)
        scores = measure(self.network.eval(), sample)
        if self.on_repeats:
            scores |= repeat_scores(self.network, self.vocabulary)
        total = self.dev.tokens if self.dev_is_whole else None
        return DevScores(scores, sample.tokens, total, "tokens")
