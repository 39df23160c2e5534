"""Training word vectors by either method."""

from typing import TYPE_CHECKING

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.labs.vectors.data import CorpusReader, Floats, Text
from nlplab.engine.labs.vectors.lab import VectorSettings
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.labs.vectors.questions import Questions, demo_questions, parse_questions
from nlplab.engine.labs.vectors.scoring import STANDARD, Exam, ExamWords
from nlplab.engine.labs.vectors.skipgram import pairs, skipgram_gradients, update
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _
from nlplab.engine.training.trainer import DevScores, Job, StepResult, Trainer

if TYPE_CHECKING:
    from nlplab.engine.labs.vectors.batched_skipgram import Blocks

SMALL_TEXT = 20_000  # words; below this, none is too rare to keep
DEV_FILES = {"simlex": "simlex999.txt", "analogies": "questions-words.txt"}  # WordSim is the test
DEV_ANALOGIES = 500  # tried at each checkpoint but the last
DEV_WORDS = 40_000
FREE_PASSES = 5  # before weight decay begins: word2vec stops there, and needs none
POWER_ITERATIONS = 6
SPARE_DIRECTIONS = 20  # a few more than are wanted converge much sooner


def make_trainer(job: Job[VectorSettings]) -> Trainer:
    return SvdTrainer(job) if job.settings.method == "svd" else SkipGramTrainer(job)


class _Trainer:
    """What the methods share: the text, its vocabulary and the dev questions."""

    def __init__(self, job: Job[VectorSettings]) -> None:
        self.settings, self.seed = job.settings, job.seed
        splits = job.read(CorpusReader(job.settings))
        self.dev_text = [paragraph.text for paragraph in splits.examples.get("dev", ())]
        whole = Text.of((paragraph.text for paragraph in splits.train), job.settings.simplify)
        least = job.settle("min_count", 5 if len(whole.ids) >= SMALL_TEXT else 1)
        words = whole.commonest(least, job.settings.max_words)
        self.text = whole.within(job.checkpoint.meta["words"] if job.checkpoint else words)
        if len(self.text.words) < 2 or not self.text.has_pairs():
            if least > 1:
                message = _(
                    "No line of {data} has two different words that occur {least} times or more. "
                    "Lower --min-count."
                )
            else:
                message = _("No line of {data} has two different words.")
            raise InputError(message.format(data=job.data.name, least=least))
        if (rare := len(whole.words) - len(self.text.words)) > 0:
            message = _(
                "{words:,} words of text, {kept:,} in the vocabulary; {rare:,} rarer ones left out."
            )
        else:
            message = _("{words:,} words of text, {kept:,} in the vocabulary.")
        job.note(message.format(words=len(whole.ids), kept=len(self.text.words), rare=rare))
        self.meta = {"words": self.text.words}
        vocabulary = ExamWords(self.text.words)
        exams = {each.name: Exam(each, vocabulary) for each in _dev_questions(job.data)}
        # With fewer covered, the text is in another language, or tiny.
        self.exams = {name: e for name, e in exams.items() if e.covered >= e.total / 10}

    def scores(self, vectors: Floats, final: bool) -> DevScores:
        space, most = WordVectors(self.text.words, vectors), None if final else DEV_ANALOGIES
        scores = {name: exam.score(space, most) for name, exam in self.exams.items()}
        analogies = [exam for exam in self.exams.values() if not exam.ratings]
        tried = sum(len(exam.sample(most)) for exam in analogies)
        return DevScores(scores, tried, sum(exam.covered for exam in analogies), "analogies")


def _dev_questions(data: Source) -> list[Questions]:
    if data.synthetic:
        return demo_questions()
    folder = catalogue()[STANDARD].find()
    files = {name: folder / file for name, file in DEV_FILES.items()} if folder else {}
    return [parse_questions(read_text(f), name, f) for name, f in files.items() if f.is_file()]


class SkipGramTrainer(_Trainer):
    def __init__(self, job: Job[VectorSettings]) -> None:
        super().__init__(job)
        settings = job.settings
        batch = settings.batch_words * (8 * settings.dim + 30 * settings.window)
        tables = 8 * len(self.text.words) * settings.dim
        require_memory(4 * (tables + batch + 12 * len(self.text.ids)), _("Skip-gram on this text"))
        job.doing(_("loading torch"))
        from nlplab.engine.labs.vectors.batched_skipgram import SkipGram
        from nlplab.engine.nn.devices import pick_device

        # Steps this small are over before a GPU has started on them.
        on_cpu = job.device == "auto" or skipgram_gradients.is_replaced  # which is NumPy
        device = pick_device("cpu" if on_cpu else job.device)
        self.model = SkipGram(self.text, settings, job.seed, device)
        self.planned_steps = settings.epochs and settings.epochs * self.model.steps_per_epoch
        self.epoch: tuple[int, Blocks] | None = None
        dev = Text.of(self.dev_text, settings.simplify).within(self.text.words)
        self.loss_name = "loss" if dev.has_pairs() else "train_loss"
        if not dev.has_pairs():
            dev = self.text
        self.dev = self.model.cut(dev.stretch(0, DEV_WORDS), np.random.default_rng(0))

    def step(self, step: int, progress: float) -> StepResult:
        steps, words = self.model.steps_per_epoch, len(self.text.ids)
        epoch, position = divmod(step, steps)
        start, stop = position * words // steps, (position + 1) * words // steps
        learning_rate = self.settings.learning_rate * max(1 - progress, 0.004)
        if position == 0 and epoch >= FREE_PASSES:
            self.model.shrink(learning_rate)
        if skipgram_gradients.is_replaced:
            loss = self._learn_pairs(self.text.stretch(start, stop), step, learning_rate)
        else:
            loss = self.model.learn(self._blocks(epoch).part(position, steps), learning_rate)
        return StepResult({"loss": loss}, stop - start)  # before thinning, as word2vec counts

    def _learn_pairs(self, text: Text, step: int, learning_rate: float) -> float:
        model, random = self.model, np.random.default_rng([self.seed, step])
        centres, contexts, losses = model.centres.numpy(), model.contexts.numpy(), []
        for words in text.thinned(model.keep_probabilities, random).by_paragraph():
            for centre, context in pairs(words, self.settings.window, random):
                negatives = model.draw_negatives(self.settings.negatives, random)
                losses.append(update(centres, contexts, centre, context, negatives, learning_rate))
        return sum(losses) / max(1, len(losses))

    def _blocks(self, epoch: int) -> "Blocks":
        if self.epoch is None or self.epoch[0] != epoch:
            self.epoch = epoch, self.model.cut(self.text, np.random.default_rng([self.seed, epoch]))
        return self.epoch[1]

    def evaluate(self, final: bool) -> DevScores:
        scores = self.scores(self.model.centres.cpu().numpy(), final)
        scores[self.loss_name] = self.model.loss(self.dev)
        return scores

    def save(self) -> Checkpoint:
        tables = {"vectors": self.model.centres, "contexts": self.model.contexts}
        return Checkpoint({name: table.cpu().numpy() for name, table in tables.items()}, self.meta)

    def load(self, checkpoint: Checkpoint) -> None:
        self.model.centres = self.model.centres.new_tensor(checkpoint.weights["vectors"])
        self.model.contexts = self.model.contexts.new_tensor(checkpoint.weights["contexts"])


class SvdTrainer(_Trainer):
    """A step is one power iteration, so the vectors can be watched settling."""

    def __init__(self, job: Job[VectorSettings]) -> None:
        from nlplab.engine.labs.vectors.counting import cooccurrence, ppmi

        super().__init__(job)
        settings, words = job.settings, len(self.text.words)
        directions = settings.dim + SPARE_DIRECTIONS
        cells = min(words**2, settings.window * len(self.text.ids) / 2)  # most pairs are repeats
        require_memory(40 * (words * directions + cells), _("An SVD of this text"))
        job.doing(_("counting pairs of words"))
        random = np.random.default_rng(job.seed)
        text = self.text.thinned(self.text.keep_probabilities(settings.subsample), random)
        counts = cooccurrence(text if text.has_pairs() else self.text, settings.window)
        self.matrix = ppmi(counts) if settings.weighting == "ppmi" else counts
        self.energy = float(np.square(self.matrix.data, dtype=float).sum())
        if not self.energy:
            raise InputError(_("No two words meet more often than by chance. Try --weighting raw."))
        self.basis = random.standard_normal((words, directions), np.float32)
        self.vectors, self.explained = self.basis[:, : settings.dim], 0.0
        self.planned_steps: int | None = settings.epochs or POWER_ITERATIONS

    def step(self, step: int, progress: float) -> StepResult:
        from nlplab.engine.labs.vectors.counting import power_iteration

        self.basis, values = power_iteration(self.matrix, self.basis)
        top = values[: self.settings.dim]
        self.vectors = self.basis[:, : len(top)] * top**self.settings.power
        self.explained = min(1.0, float(np.square(top, dtype=float).sum()) / self.energy)
        return StepResult({"loss": 1 - self.explained}, len(self.text.ids))

    def evaluate(self, final: bool) -> DevScores:
        scores = self.scores(self.vectors, final)
        scores["explained"] = 100 * self.explained
        return scores

    def save(self) -> Checkpoint:
        state = {"basis": self.basis, "explained": np.array([self.explained])}
        return Checkpoint({"vectors": self.vectors}, self.meta, state)

    def load(self, checkpoint: Checkpoint) -> None:
        self.vectors = checkpoint.weights["vectors"]
        self.basis[:, : self.settings.dim] = self.vectors
        if state := checkpoint.optimiser:
            self.basis, self.explained = state["basis"], float(state["explained"][0])
