"""What models answer, as plain data."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Suggestion:
    label: str
    probability: float


@dataclass(frozen=True)
class Blank:
    candidates: list[Suggestion]  # best first
    true: Suggestion | None = None  # the word that we hid, if the user did not type the [MASK]
    true_rank: int = 0  # from 1
    true_by_frequency: float | None = None  # the probability that the baseline gives it


@dataclass(frozen=True)
class Filled:
    parts: list[str]  # the text around the blanks: one more than there are blanks
    blanks: list[Blank]
    by_frequency: list[Suggestion] = field(default_factory=list)  # the baseline, for any blank
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Senses:
    word: str
    sentences: list[str]
    spans: list[tuple[int, int]]  # the word in each sentence
    senses: list[str]  # a name for each sentence's sense; empty where none was given
    similarity: NDArray[np.float32]  # (layers + 1, sentences, sentences); 0 is the embeddings
    within: list[float]  # for each layer, the mean between sentences of one sense, if named
    across: list[float]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Relation:
    """One kind of arc, and the share of them that the best head and the baseline find."""

    label: str
    count: int
    layer: int  # from 0
    head: int
    accuracy: float
    offset: int  # the baseline always answers with the word so far away
    baseline: float


@dataclass(frozen=True)
class HeadScores:
    """Shares, from 0 to 100, of the words whose gold head is the word that they attend to most."""

    uas: NDArray[np.float64]  # (layers, heads)
    previous: float  # always answering with the word before
    following: float
    relations: list[Relation]  # the commonest first
    sentences: int
    arcs: int
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Stage:
    """One operation of a block on one token, with its real numbers."""

    name: str
    formula: str
    explanation: str
    rows: list[str]
    values: NDArray[np.float32]  # (rows, numbers); -inf is masked
    columns: list[str]  # empty where the rows are vectors


@dataclass(frozen=True)
class Walk:
    stages: list[Stage]
    tokens: list[str]  # of the stack
    token: int
    layer: int
    head: int
    layers: int
    heads: int
    notes: list[str]


@dataclass(frozen=True)
class Translation:
    source: str
    translation: str
    log_probability: float
    parts: int  # more than 1 if the source was too long to take whole
    cut: bool  # the output reached its length limit
