"""Scoring word vectors against people's similarity ratings, and on analogies."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nlplab.engine.data.sources import Source
from nlplab.engine.labs.vectors.questions import Questions, read_questions
from nlplab.engine.labs.vectors.space import WordVectors, load_vectors
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report

STANDARD = "word-eval"


@dataclass(frozen=True)
class Result:
    metric: str
    score: float  # on the questions whose words are all known; NaN if there are too few
    covered: int
    total: int


def ranks(values: ArrayLike) -> NDArray[np.float64]:
    """From 1. Equal values share the mean of their ranks."""
    _, group, sizes = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[group])


def spearman(one: ArrayLike, other: ArrayLike) -> float:
    """The correlation of the ranks: 1 if both put the items in the same order."""
    a, b = ranks(one), ranks(other)
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and np.ptp(a) and np.ptp(b) else math.nan


def take_test(vectors: WordVectors, questions: Questions, most: int | None = None) -> Result:
    """With `most`, about so many of the analogies are tried."""
    number = {word: vectors.find(word) for word in {w for row in questions.words for w in row}}
    known = [i for i, row in enumerate(questions.words) if all(number[w] is not None for w in row)]
    rows = np.array([[number[word] for word in questions.words[i]] for i in known], np.int64)
    metric, value = "spearman" if questions.similarities else "accuracy", math.nan
    if known and questions.similarities:
        one, other = vectors.units[rows.T]
        value = spearman(np.vecdot(one, other), [questions.similarities[i] for i in known])
    elif known:
        rows = rows[:: math.ceil(len(rows) / (most or len(rows)))]
        value = float((vectors.answers(rows[:, :3]) == rows[:, 3]).mean())
    return Result(metric, 100 * value, len(known), len(questions.words))


def score(model: Model, source: Source | None) -> Report:
    if source is None:
        synthetic = model.folder is not None and model.run.config().source.synthetic
        source = Source() if synthetic else Source(STANDARD)
    tests, vectors = read_questions(source), load_vectors(model)
    report = Report({}, source.label, source.synthetic, notes=list(vectors.notes))
    for questions in tests:
        result = take_test(vectors, questions)
        prefix = re.sub(r"\W+", "_", questions.name.lower()) + "_" if len(tests) > 1 else ""
        while f"{prefix}coverage" in report.scores:  # two files of one name
            prefix += "2_"
        report.scores[prefix + result.metric] = result.score
        report.scores[f"{prefix}coverage"] = 100 * result.covered / result.total
        unit = "pairs" if questions.similarities else "analogies"
        report.counts[unit] = report.counts.get(unit, 0) + result.total
        report.notes.extend(questions.notes)
        if missed := result.total - result.covered:
            report.notes.append(
                f"{questions.name}: {missed:,} of {result.total:,} {unit} have an unknown word "
                "and are left out."
            )
    return report
