"""Training the parser on the moves that build each gold tree."""

from dataclasses import asdict

import torch

from nlplab.engine.data.batching import LengthBatches, by_length
from nlplab.engine.data.demo import demo_split
from nlplab.engine.data.language import main_script
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.examples import Examples
from nlplab.engine.labs.parser.lab import MAX_WORDS, ParserSettings
from nlplab.engine.labs.parser.model import Network
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.scoring import tree_scores
from nlplab.engine.labs.parser.vocabulary import RESERVED, Vocabulary, count_features
from nlplab.engine.machine import require_memory
from nlplab.engine.nn.devices import weights_of
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.trainer import DevScores, Job

DEV_SAMPLE = 400  # sentences scored at each checkpoint but the last


class ParserTrainer(NetworkTrainer[Network]):
    def __init__(self, job: Job[ParserSettings]) -> None:
        super().__init__(job)
        self.settings = job.settings
        splits = job.read(TreeReader())
        trees, self.dev = splits.train, splits.dev
        train = [tree for tree in trees if len(tree.words) <= MAX_WORDS]

        if count := self.settings.generated:
            chinese = main_script("".join(word for tree in train for word in tree.words)) == "Han"
            train += [s.chinese if chinese else s.english for s in demo_split("train", count)]
            job.note(f"{count:,} synthetic sentences are added to the training data.")

        job.doing("learning the vocabulary")
        as_typed = job.checkpoint is not None and Vocabulary(**job.checkpoint.meta).has_full_width
        counts = count_features(train, as_typed)
        self.vocabulary = Vocabulary.learn(train, counts)
        self.examples = Examples(train, self.vocabulary, self.settings.transitions)
        self.batches = LengthBatches(self.examples.lengths, self.settings.batch_words, job.seed)
        seen = [torch.inf] * RESERVED + [counts[f] for f in self.vocabulary.features]
        self.times_seen = torch.tensor(seen, device=self.device)
        self.sample = self.dev[:: -(-len(self.dev) // DEV_SAMPLE)]
        short = [tree for tree in self.sample if len(tree.words) <= MAX_WORDS] or train[:1]
        self.sample_examples = Examples(short, self.vocabulary, self.settings.transitions)

        size = self.settings.hidden * self.settings.layers
        require_memory(600 * size * (self.settings.hidden + self.settings.batch_words / 4), "This")
        # Most rows of the embedding see a gradient only now and then, so they take longer steps.
        boosts = {"embedding.weight": 4.0}
        recipe = Recipe(self.settings.learning_rate, self.settings.weight_decay, boosts=boosts)
        self.prepare(Network(self.vocabulary, self.settings), recipe, asdict(self.vocabulary))

    def loss(self, step: int, progress: float) -> Loss:
        batch = self.examples.batch(self.batches.at(step), self.device)
        # Dropout only slows the first pass over the data, and is vital on the tenth. So it rises,
        # and the same settings suit a large treebank and a small one.
        strength = min(1, (step + 1) / max(1, self.settings.ease_in * len(self.batches)))
        self.network.dropout = strength * self.settings.dropout
        # Rare features are often hidden, so that the network learns to cope with unknown ones.
        keep = 1 / (1 + strength * self.settings.word_dropout / self.times_seen[batch.features])
        batch.features.mul_(torch.rand_like(keep) < keep)  # 0 is UNKNOWN
        loss, words = self.network.loss(batch), len(batch.words)
        return Loss(loss / self.settings.batch_words, {"loss": loss.item() / words}, words)

    @torch.no_grad()
    def evaluate(self, final: bool) -> DevScores:
        golds, sample = self.dev if final else self.sample, self.sample_examples
        parser = Parser(weights_of(self.network), self.vocabulary, self.settings.transitions)
        scores = tree_scores(golds, parser.parse([gold.words for gold in golds]))
        batches = [sample.batch(each, self.device) for each in by_length(sample.lengths, 300)]
        loss = sum(self.network.eval().loss(batch).item() for batch in batches)
        scores["loss"] = loss / sum(len(batch.words) for batch in batches)
        return DevScores(scores, len(golds), len(self.dev), "sentences")
