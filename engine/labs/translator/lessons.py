"""What the pane's teaching views show, as plain data."""

from dataclasses import dataclass

from nlplab.engine.inspect.attention_map import Floats


@dataclass(frozen=True)
class Stage:
    """One operation of a block on one token, with its real numbers."""

    name: str
    formula: str
    explanation: str
    rows: list[str]
    values: Floats  # (rows, numbers); -inf is masked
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


@dataclass(frozen=True)
class Position:
    """One position of a training pair. At padding there is nothing to predict."""

    source: str
    written: str
    target: str
    guess: str = ""
    probability: float = 0.0  # of the target
    loss: float | None = None


@dataclass(frozen=True)
class Sample:
    source: str
    reference: str
    translation: str
