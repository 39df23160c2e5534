"""Training the parser on the moves that build each gold tree."""

from dataclasses import replace

import torch

from nlplab.engine.data.batching import LengthBatches, by_length
from nlplab.engine.data.demo import demo_split
from nlplab.engine.data.language import half_width, main_script, simplified
from nlplab.engine.data.treebank import Tree
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.examples import Examples
from nlplab.engine.labs.parser.lab import MAX_WORDS, ParserSettings
from nlplab.engine.labs.parser.model import Network
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.pretrained import borrow_vectors, parse_by_teacher
from nlplab.engine.labs.parser.scoring import tree_scores
from nlplab.engine.labs.parser.segmenter import learn_boundaries
from nlplab.engine.labs.parser.vocabulary import FEATURES, RESERVED, Vocabulary, count_features
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import weights_of
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.allocator import keep_few_kernels
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.trainer import DevScores, Job

DEV_SAMPLE = 400  # sentences scored at each checkpoint but the last
KERNELS = 256  # for 32 shapes of batch. Keeping them all is 2% faster, for 60 MB
GOLD_REPEATS = 3  # in an epoch, so that a teacher's trees do not drown the treebank's


class ParserTrainer(NetworkTrainer[Network]):
    def __init__(self, job: Job[ParserSettings]) -> None:
        super().__init__(job)
        keep_few_kernels(KERNELS)
        self.settings = job.settings
        splits = job.read(TreeReader())
        sentences, self.dev = splits.train, splits.dev
        if self.settings.simplify:
            sentences = [replace(s, words=list(map(simplified, s.words))) for s in sentences]
        train = self._trees(job, sentences)

        job.doing(_("learning the vocabulary"))
        stored = Vocabulary(**job.checkpoint.meta) if job.checkpoint else None
        counts = count_features(train, as_typed=stored is not None and stored.has_full_width)
        vector_words, vectors = _pretrained(job)
        learnt = Vocabulary.learn(train, counts, vector_words)
        self.vocabulary = replace(
            learnt,
            simplifies=self.settings.simplify,
            boundaries=stored.boundaries if stored else _boundaries(learnt.script, sentences),
        )
        if self.settings.teacher:
            train += _with_trees(sentences) * (GOLD_REPEATS - 1)
        self.examples = Examples(train, self.vocabulary, self.settings.transitions)
        self.batches = LengthBatches(self.examples.lengths, self.settings.batch_words, job.seed)
        seen = [torch.inf] * RESERVED + [counts[f] for f in self.vocabulary.features]
        self.times_seen = torch.tensor(seen, device=self.device)
        self.sample = self.dev[:: -(-len(self.dev) // DEV_SAMPLE)]
        short = [tree for tree in self.sample if len(tree.words) <= MAX_WORDS] or train[:1]
        self.sample_examples = Examples(short, self.vocabulary, self.settings.transitions)

        size = self.settings.hidden * self.settings.layers
        require_memory(
            600 * size * (self.settings.hidden + self.settings.batch_words / 4), _("This")
        )
        # Most rows of the embedding see a gradient only now and then, so they take longer steps.
        recipe = Recipe(
            self.settings.learning_rate,
            self.settings.weight_decay,
            betas=(self.settings.momentum, 0.95),
            boosts={"embedding.weight": self.settings.embedding_boost},
        )
        network = Network(self.vocabulary, self.settings, vectors)
        self.prepare(network, recipe, self.vocabulary.to_json())

    def _trees(self, job: Job[ParserSettings], sentences: list[Tree]) -> list[Tree]:
        """The treebank's, and those that a teacher or the demo's grammar adds."""
        trees = _with_trees(sentences)
        if teacher := self.settings.teacher:
            job.doing(_("parsing with {teacher}", teacher=teacher))
            taught = parse_by_teacher(teacher, [each for each in sentences if not each.heads])
            message = _("{count:,} sentences with no tree were parsed by {teacher}.")
            job.note(message.format(count=len(taught), teacher=teacher))
            trees += taught
        if count := self.settings.generated:
            chinese = main_script("".join(word for tree in trees for word in tree.words)) == "Han"
            trees += [s.chinese if chinese else s.english for s in demo_split("train", count)]
            job.note(
                _("{count:,} synthetic sentences are added to the training data.", count=count)
            )
        return trees

    def loss(self, step: int, progress: float) -> Loss:
        batch = self.examples.batch(self.batches.at(step), self.device)
        # Dropout only slows the first pass over the data, and is vital on the tenth. So it rises,
        # and the same settings suit a large treebank and a small one.
        strength = min(1, (step + 1) / max(1, self.settings.ease_in * len(self.batches)))
        self.network.dropout = strength * self.settings.dropout
        # Rare features are often hidden, so that the network learns to cope with unknown ones.
        spelling = batch.features[..., :FEATURES]
        keep = 1 / (1 + strength * self.settings.word_dropout / self.times_seen[spelling])
        spelling.mul_(torch.rand_like(keep) < keep)  # 0 is UNKNOWN
        loss, words = self.network.loss(batch), len(batch.words)
        return Loss(loss / self.settings.batch_words, {"loss": loss.item() / words}, words)

    @torch.no_grad()
    def evaluate(self, final: bool) -> DevScores:
        golds, sample = self.dev if final else self.sample, self.sample_examples
        parser = Parser(weights_of(self.network), self.vocabulary, self.settings)
        scores = tree_scores(golds, parser.parse([gold.words for gold in golds]))
        batches = [sample.batch(each, self.device) for each in by_length(sample.lengths, 300)]
        loss = sum(self.network.eval().loss(batch).item() for batch in batches)
        scores["loss"] = loss / sum(len(batch.words) for batch in batches)
        return DevScores(scores, len(golds), len(self.dev), "sentences")


def _with_trees(sentences: list[Tree]) -> list[Tree]:
    return [each for each in sentences if each.heads and len(each.words) <= MAX_WORDS]


def _pretrained(job: Job[ParserSettings]) -> tuple[list[str], torch.Tensor | None]:
    """A checkpoint has its own copy of the vectors, so a run goes on without their model."""
    if not job.settings.vectors:
        return [], None
    if job.checkpoint:
        words, vectors = job.checkpoint.meta["vector_words"], job.checkpoint.weights["pretrained"]
    else:
        words, vectors = borrow_vectors(job.settings.vectors)
    return words, torch.tensor(vectors)


def _boundaries(script: str, sentences: list[Tree]) -> dict[str, float]:
    if script != "Han":
        return {}
    return learn_boundaries([list(map(half_width, each.words)) for each in sentences])
