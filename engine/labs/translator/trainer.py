"""Training a translator to predict each target token from the source and the tokens before it."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.data.batching import LengthBatches
from nlplab.engine.decoding.results import Search
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs.translator.data import PairReader
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.model import Network, shifted
from nlplab.engine.labs.translator.nat import NonAutoregressive
from nlplab.engine.labs.translator.networks import build_network, parameter_estimate
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.scoring import measure
from nlplab.engine.labs.translator.translator import Translator
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, Ids, Vocabulary
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _, join_or
from nlplab.engine.nn.fused_loss import fused_loss
from nlplab.engine.nn.losses import log_frequencies, smoothed_cross_entropy
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.allocator import keep_few_kernels
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.precision import uses_bfloat16
from nlplab.engine.training.trainer import DevScores, Job

DEV_SAMPLE = 150  # pairs scored at each checkpoint but the last
DEV_MOST = 2000
WIDE = 96  # a narrower network gains nothing from bfloat16


class TranslatorTrainer(NetworkTrainer[Network]):
    def __init__(self, job: Job[TranslatorSettings]) -> None:
        super().__init__(job)
        self.settings = settings = job.settings
        reader = PairReader(settings)
        splits = job.read(reader)
        train, self.dev = reader.augmented(splits.train), splits.dev
        example = splits.train[len(splits.train) // 2]
        job.note(
            _("Such as {source} → {target}.", source=quoted(example[0]), target=quoted(example[1]))
        )
        if added := len(train) - len(splits.train):
            job.note(_("An epoch has {count:,} more pairs: repeated, or synthetic.", count=added))

        if job.checkpoint:
            vocabulary = Vocabulary.from_json(job.checkpoint.meta)
        else:
            job.doing(_("learning subwords"))
            vocabulary = Vocabulary.learn(train, settings)
        self.examples = self._fitting(train, vocabulary, job)
        sources, targets = ([len(each[side]) for each in self.examples] for side in (0, 1))
        growth = round(sum(targets) / sum(sources), 3)
        self.vocabulary = replace(vocabulary, longest=max(sources), growth=growth)
        lengths = list(map(max, sources, targets))
        self.batches = LengthBatches(lengths, settings.batch_tokens, job.seed)
        self._check_memory(min(sum(lengths), max(settings.batch_tokens, *lengths)), max(lengths))

        network = build_network(settings, self.vocabulary)
        # Starting from the tokens' frequencies saves the first hundred steps.
        tokens = np.concatenate([target for _source, target in self.examples])
        counts = np.bincount(tokens, minlength=len(vocabulary.target))
        network.output_bias.data.copy_(log_frequencies(counts))
        recipe = Recipe(
            settings.learning_rate,
            settings.weight_decay,
            warm_up=0.05,
            betas=(0.9, 0.98),
            muon=settings.optimiser == "muon",
            bfloat16=uses_bfloat16(job, self.device, is_large=settings.width >= WIDE),
        )
        if recipe.bfloat16:
            keep_few_kernels()
        self.prepare(network, recipe, self.vocabulary.to_json())

    def _fitting(
        self, pairs: list[Pair], vocabulary: Vocabulary, job: Job[TranslatorSettings]
    ) -> list[tuple[Ids, Ids]]:
        most = target_most = self.settings.max_length
        limit = f"--max-length {most}"
        if self.settings.arch == "nat" and self.settings.nat_length == "fixed":
            target_most = min(most, self.settings.nat_slots)
            limit = join_or([limit, f"--nat-slots {self.settings.nat_slots}"])
        encoded = vocabulary.encode_all(pairs)
        fitting = [(s, t) for s, t in encoded if len(s) <= most and len(t) <= target_most]
        if not fitting:
            message = _("Every pair of {data} has more pieces than {limit}.")
            raise InputError(message.format(data=job.data.name, limit=limit))
        if len(fitting) < len(pairs):
            message = _("Skipped {count:,} pairs with more pieces than {limit}.")
            job.note(message.format(count=len(pairs) - len(fitting), limit=limit))
        return fitting

    def _check_memory(self, tokens: int, longest: int) -> None:
        settings = self.settings
        layer = 24 * settings.width + 2 * settings.feed_forward + 2 * settings.heads * longest
        layers = settings.encoder_layers + settings.decoder_layers
        activations = tokens * (layers * layer + 3 * len(self.vocabulary.target))
        # Weights, gradients, the optimisers' averages, and copies of them while saving.
        weights = 10 * parameter_estimate(settings, self.vocabulary)
        require_memory(4 * (weights + activations), _("Training this model"))

    def loss(self, step: int, progress: float) -> Loss:
        members = [self.examples[index] for index in self.batches.at(step)]
        source, target = map(self.network.batch, zip(*members, strict=True))
        inputs, real = shifted(target), target != PAD
        if self.settings.scheduled_sampling:
            inputs = self._with_guesses(source, inputs, self.settings.scheduled_sampling * progress)
        source, inputs = self._drop_words(source), self._drop_words(inputs)

        network = self.network.train()  # guessing leaves it in eval mode
        if isinstance(network, NonAutoregressive):
            states, length_loss = network.states_and_length_loss(source, inputs)
        else:
            states, length_loss = network(source, inputs), torch.zeros(())
        states, gold, smoothing = states[real], target[real], self.settings.label_smoothing
        if self.device.type == "cpu":
            output_layer = network.target_embedding, network.output_bias
            smoothed, loss = fused_loss(states, *output_layer, gold, smoothing)
        else:
            smoothed, loss = smoothed_cross_entropy(network.logits(states).float(), gold, smoothing)
        # Summed over tokens, not averaged: neither optimiser minds the gradient's scale.
        return Loss(smoothed + length_loss, {"loss": loss.item() / len(gold)}, len(gold))

    @torch.no_grad()
    def _with_guesses(self, source: Tensor, inputs: Tensor, share: float) -> Tensor:
        """Scheduled sampling in two passes (Mihaylova and Martins 2019): guess, then mix in."""
        states = self.network.eval()(source, inputs).roll(1, 1)
        swapped = self._chosen(inputs, share)
        guesses = self.network.logits(states[swapped])[:, END + 1 :].argmax(-1) + END + 1
        torch.clear_autocast_cache()  # or older torch reuses weights cast without gradients
        return inputs.masked_scatter(swapped, guesses)

    def _drop_words(self, tokens: Tensor) -> Tensor:
        share = self.settings.word_dropout
        return tokens.masked_fill(self._chosen(tokens, share), BEGIN) if share else tokens

    def _chosen(self, tokens: Tensor, share: float) -> Tensor:
        return (torch.rand(tokens.shape, device=self.device) < share) & (tokens > END)

    def evaluate(self, final: bool) -> DevScores:
        pairs = self.dev[:: -(-len(self.dev) // (DEV_MOST if final else DEV_SAMPLE))]
        translator = Translator.of(self.network, self.vocabulary)
        scores, _warnings = measure(translator, pairs, Search(1), full=final)
        return DevScores(scores, len(pairs), len(self.dev), "pairs")
