"""A lesson, and reading one from its TOML file. docs/lessons.md describes the format."""

import re
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from string import Formatter
from typing import Any, TypeVar, get_origin

from nlplab.assets import ASSETS
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.messages import _

T = TypeVar("T")
COURSE = ASSETS / "lessons"
MAX_BYTES = 1 << 20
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

    def changed(self, changes: dict[str, Any]) -> "Setup":
        """Another view starts from nothing, and another text from its own first moment."""
        given = _build(Setup, changes)
        if given.view:
            return given
        kept = {"view": self.view, "model": self.model, "text": self.text}
        moment = None if "text" in changes else self.moment
        return _build(Setup, kept | {"moment": moment} | changes | {"set": self.set | given.set})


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


def read_lesson(path: Path) -> Lesson:
    text, place = read_text(path, limit=MAX_BYTES), str(path)
    numbered = re.fullmatch(r"(\d+)-(.+)", path.stem)
    name, number = (numbered[2], int(numbered[1])) if numbered else (path.stem, None)
    try:
        table = tomllib.loads(text)
        steps: list[Step] = []
        for each in table.get("steps", []):
            place = _("{path}, step {number}", path=path, number=len(steps) + 1)
            steps.append(_read_step(each, steps[-1].reveal if steps else Setup()))
        place = str(path)
        if not steps:
            raise ValueError(_("A lesson needs at least one [[steps]] table."))
        runs = {key: _build(Practice, each) for key, each in table.get("runs", {}).items()}
        built = {
            "file": path.resolve(),
            "name": name,
            "number": number,
            "steps": steps,
            "runs": runs,
        }
        return _build(Lesson, table | built)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{place}: {error}") from None


def _read_step(table: dict[str, Any], previous: Setup) -> Step:
    own = dict(table)
    setup = previous.changed({f.name: own.pop(f.name) for f in fields(Setup) if f.name in own})
    reveal = setup.changed(own.pop("reveal", {}))
    if reveal.view == setup.view and reveal.text == setup.text:
        reveal = replace(reveal, keys=setup.keys + reveal.keys)
    choices = [_build(Choice, each) for each in own.pop("choices", [])]
    step = _build(Step, own | {"setup": setup, "reveal": reveal, "choices": choices})
    for prose in (step.say, step.ask, step.do, step.then, *(c.label + c.why for c in choices)):
        list(Formatter().parse(prose))  # which refuses a stray brace
    if not setup.view:
        raise ValueError(_("The first step must name a view."))
    if step.ask or choices:
        right = sum(bool(choice.right) for choice in choices)
        if not step.ask or step.do or right != 1 or not 2 <= len(choices) <= len(CHOICE_KEYS):
            raise ValueError(_("`ask` takes two to four `choices`, one `right`, and no `do`."))
    if bool(step.do) != bool(step.until) or step.has_task != bool(step.then):
        raise ValueError(_("`do` goes with `until`, and `then` goes with `ask` or `do`."))
    return step


def _build(kind: type[T], table: dict[str, Any]) -> T:
    """A misspelt key would silently drop a claim, so it is refused."""
    types = {each.name: each.type for each in fields(kind)}  # type: ignore[arg-type]
    for key, value in table.items():
        if key not in types:
            raise ValueError(_("There is no key called {key}.", key=key))
        wanted: Any = types[key]
        origin = get_origin(wanted)
        if not isinstance(value, origin if origin in (list, dict) else wanted):
            raise ValueError(_("{key} holds the wrong kind of value.", key=key))
    return kind(**table)
