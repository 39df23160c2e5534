"""What a fine-tuned model predicts, as plain data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Classified:
    text: str
    second: str
    label: str
    probabilities: dict[str, float]  # best first

    @property
    def line(self) -> str:
        return self.label


@dataclass(frozen=True)
class MultiLabelled(Classified):
    """Each label has a probability of its own, so they need not sum to 1."""

    labels: list[str]  # those that are likelier than not

    @property
    def line(self) -> str:
        return ", ".join(self.labels)


@dataclass(frozen=True)
class Rated:
    text: str
    second: str
    score: float
    scores: dict[str, float]  # by name, as a published model may give several
    probability: float | None = None  # the score's sigmoid, if the model may have meant one

    @property
    def line(self) -> str:
        return " ".join(f"{score:.4f}" for score in self.scores.values())


@dataclass(frozen=True)
class Tagged:
    words: list[str]
    tags: list[str]
    probabilities: list[float]

    @property
    def line(self) -> str:
        return " ".join(self.tags)


@dataclass(frozen=True)
class Answered:
    question: str
    passage: str
    answer: str
    start: int  # the answer's characters in the passage
    end: int
    probability: float
    spans: list[tuple[int, int]]  # the passage's pieces
    start_scores: list[float]  # each piece's probability of being the answer's first
    end_scores: list[float]
    windows: int

    @property
    def line(self) -> str:
        return self.answer


Prediction = Classified | Rated | Tagged | Answered
