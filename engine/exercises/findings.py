"""What a check finds, as plain data."""

from dataclasses import dataclass, field

from nlplab.engine.messages import join_sentences


@dataclass(frozen=True)
class Grids:
    """Two matrices of one shape."""

    yours: list[list[float]]
    right: list[list[float]]
    wrong: list[list[bool]]
    title: str = ""  # which part of the result they are
    rows: list[str] = field(default_factory=list)  # labels; without any, numbers from 0
    columns: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Trees:
    """Each word's head, from 1; 0 is the root, and None a word that has no head yet."""

    words: list[str]
    yours: list[int | None]
    right: list[int | None]
    title: str = ""


@dataclass(frozen=True)
class Steps:
    """Two sequences, a line each step. They are drawn up to where they part."""

    yours: list[str]
    right: list[str]
    title: str = ""


Picture = Grids | Trees | Steps


@dataclass(frozen=True)
class Difference:
    message: str
    picture: Picture | None = None


@dataclass(frozen=True)
class Finding:
    file: str
    exercise: str | None  # None if the file is no answer to any
    passed: bool
    message: str
    mistake: str | None = None  # a known wrong version that gave the same on every input
    explanation: str = ""  # of that mistake
    line: int | None = None  # the learner's own
    given: dict[str, str] = field(default_factory=dict)  # the smallest input that failed
    picture: Picture | None = None
    printed: str = ""  # what their code printed on that input

    def to_json(self) -> dict[str, object]:
        return {
            "file": self.file,
            "exercise": self.exercise,
            "passed": self.passed,
            "mistake": self.mistake,
            "message": join_sentences(self.message, self.explanation).strip(),
        }
