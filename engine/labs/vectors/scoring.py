"""Scoring word vectors against people's similarity ratings, and on analogies."""

import math
import re
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nlplab.engine.data.sources import Source
from nlplab.engine.labs.vectors.batched_analogies import best_answers
from nlplab.engine.labs.vectors.data import folded
from nlplab.engine.labs.vectors.formats import COMMONEST
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.labs.vectors.questions import Questions, read_questions
from nlplab.engine.messages import N_, _, pgettext
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report

STANDARD = "word-eval"


def ranks(values: ArrayLike) -> NDArray[np.float64]:
    """From 1. Equal values share the mean of their ranks."""
    _, group, sizes = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[group])


def spearman(one: ArrayLike, other: ArrayLike) -> float:
    """The correlation of the ranks: 1 if both put the items in the same order."""
    a, b = ranks(one), ranks(other)
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and np.ptp(a) and np.ptp(b) else math.nan


class ExamWords:
    """Words as gensim's tests see them: the commonest 300,000, whatever their letter case.

    A word's commonest spelling stands for all of them.
    """

    def __init__(self, words: list[str]) -> None:
        self.number: dict[str, int] = {}
        self.other_spellings: dict[int, list[int]] = {}
        for index, word in enumerate(words[:COMMONEST]):
            if (first := self.number.setdefault(folded(word), index)) != index:
                self.other_spellings.setdefault(first, []).append(index)


class Exam:
    """The questions whose words are all in one vocabulary, ready for any vectors of those words."""

    def __init__(self, questions: Questions, vocabulary: ExamWords) -> None:
        number = {w: vocabulary.number.get(folded(w)) for w in set(chain(*questions.words))}
        unknown = {word for word, index in number.items() if index is None}
        known = [i for i, row in enumerate(questions.words) if unknown.isdisjoint(row)]
        self.rows = np.array([[number[w] for w in questions.words[i]] for i in known], np.int64)
        self.ratings = [questions.similarities[i] for i in known if questions.similarities]
        self.metric = "spearman" if questions.similarities else "accuracy"
        self.covered, self.total = len(known), len(questions.words)
        self.other_spellings = vocabulary.other_spellings

    def sample(self, most: int | None) -> NDArray[np.int64]:
        return self.rows[:: math.ceil(self.covered / most) or 1] if most else self.rows

    def score(self, vectors: WordVectors, most: int | None = None) -> float:
        """NaN if too few questions are covered. With `most`, about so many analogies are tried."""
        if not self.covered:
            return math.nan
        if self.ratings:
            one, other = vectors.units[self.rows.T]
            return 100 * spearman(np.vecdot(one, other), self.ratings)
        rows = self.sample(most)
        answers = best_answers(vectors.units[:COMMONEST], rows[:, :3], self.other_spellings)
        right = sum(
            answer == wanted or answer in self.other_spellings.get(wanted, ())
            for answer, wanted in zip(answers, rows[:, 3].tolist(), strict=True)
        )
        return 100 * right / len(rows)


def score(model: Model, source: Source | None) -> Report:
    if source is None:
        synthetic = model.folder is not None and model.run.config().source.synthetic
        source = Source() if synthetic else Source(STANDARD)
    tests, vectors = read_questions(source), open_model(model, WordVectors)
    report = Report({}, source.english_label, source.synthetic, notes=list(vectors.notes))
    report.unit_names["pairs"] = pgettext("of words", "pairs")
    if len(vectors.words) > COMMONEST:
        report.notes.append(
            _("Only the commonest {count:,} words take part, as in gensim.", count=COMMONEST)
        )
    vocabulary = ExamWords(vectors.words)
    for questions in tests:
        exam = Exam(questions, vocabulary)
        prefix = re.sub(r"\W+", "_", questions.name.lower()) + "_" if len(tests) > 1 else ""
        while f"{prefix}coverage" in report.scores:  # two files of one name
            prefix += "2_"
        report.scores[prefix + exam.metric] = exam.score(vectors)
        report.scores[f"{prefix}coverage"] = 100 * exam.covered / exam.total
        unit = "pairs" if questions.similarities else N_("analogies")
        report.counts[unit] = report.counts.get(unit, 0) + exam.total
        report.notes.extend(questions.notes)
        if missed := exam.total - exam.covered:
            message = _(
                "{name}: {missed:,} of {total:,} {unit} have an unknown word and are left out."
            )
            name, things = questions.name, report.unit_name(unit)
            note = message.format(name=name, missed=missed, total=exam.total, unit=things)
            report.notes.append(note)
    return report
