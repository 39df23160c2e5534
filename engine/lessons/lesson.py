"""A lesson: its steps, and the picture that each speaks of."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nlplab.assets import ASSETS

COURSE = ASSETS / "lessons"
PARTS = ("above", "below", "side", "controls")  # of a view, which a step may hide
CHOICE_KEYS = "abcd"


@dataclass(frozen=True)
class Setup:
    """A view, and what it is set to."""

    view: str = ""  # its file in tui/views and its class: parser.SentenceView
    model: str = ""
    text: str = ""  # a sentence, a contest puzzle or an experiment's name
    moment: int | None = None  # of its stepper; None is where the view itself opens
    set: dict[str, Any] = field(default_factory=dict)  # its attributes
    keys: list[str] = field(default_factory=list)  # pressed once it is on show
    hide: list[str] = field(default_factory=list)  # its parts that would give an answer away


@dataclass(frozen=True)
class Choice:
    label: str
    right: str = ""  # the claim that makes this the answer
    why: str = ""  # it is wrong


@dataclass(frozen=True)
class Step:
    title: str
    say: str
    setup: Setup
    reveal: Setup  # once the learner has answered, or has asked to be shown
    ask: str = ""
    choices: list[Choice] = field(default_factory=list)
    do: str = ""
    until: str = ""  # the claim that holds once it is done
    then: str = ""
    facts: dict[str, str] = field(default_factory=dict)  # worked out from `setup`'s picture
    results: dict[str, str] = field(default_factory=dict)  # and from the one that `then` is about
    claims: list[str] = field(default_factory=list)

    @property
    def has_task(self) -> bool:
        return bool(self.ask or self.do)

    @property
    def all_claims(self) -> list[str]:
        declared = [*self.claims, self.until, *(choice.right for choice in self.choices)]
        return [claim for claim in declared if claim]


@dataclass(frozen=True)
class Practice:
    """A run on a lab's demo data."""

    lab: str
    steps: int
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    file: Path
    name: str
    number: int | None  # its place in the course
    title: str
    about: str
    recap: str
    steps: list[Step]
    exercises: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)  # files of the engine, or FILE:FUNCTION
    runs: dict[str, Practice] = field(default_factory=dict)  # each is a model for its steps

    @property
    def in_course(self) -> bool:
        return self.file.parent == COURSE.resolve()

    @property
    def key(self) -> str:
        """For its progress: a teacher's bert.toml is not the course's lesson on BERT."""
        return self.name if self.in_course else str(self.file)

    @property
    def minutes(self) -> int:
        """A rough guide: most of a minute a step."""
        return max(1, round(0.8 * len(self.steps)))
