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


Prediction = Classified | Tagged | Answered
