"""Reading a lesson from its TOML file. docs/lessons.md describes the format.

The file may be a stranger's, so whatever can be checked is checked before anything is shown.
"""

import re
from dataclasses import MISSING, fields, replace
from pathlib import Path
from string import Formatter
from typing import Any, TypeVar, get_args, get_origin

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import read_text
from nlplab.engine.lessons import claims
from nlplab.engine.lessons.lesson import CHOICE_KEYS, PARTS, Choice, Lesson, Practice, Setup, Step
from nlplab.engine.messages import _, join_list
from nlplab.engine.runs.models import starter_names
from nlplab.engine.toml_text import parse_toml

T = TypeVar("T")
Table = dict[str, Any]
MAX_BYTES = 1 << 20
NUMBER_FORM = re.compile(r"[+,]*(\.\d\d?)?[%defg]?")  # with no width, which could be any size


def read_lesson(path: Path) -> Lesson:
    text, place = read_text(path, limit=MAX_BYTES), str(path)
    numbered = re.fullmatch(r"(\d+)-(.+)", path.stem)
    name, number = (numbered[2], int(numbered[1])) if numbered else (path.stem, None)
    try:
        table = parse_toml(text)
        _check_kinds(table, {"steps": list[Table], "runs": dict[str, Table]})
        runs = {key: _build(Practice, each) for key, each in table.get("runs", {}).items()}
        models = [*starter_names(), *runs]
        steps: list[Step] = []
        for each in table.get("steps", []):
            place = _("{path}, step {number}", path=path, number=len(steps) + 1)
            steps.append(_read_step(each, steps[-1].reveal if steps else Setup()))
            _check_step(steps[-1], models)
        place = str(path)
        if not steps:
            raise ValueError(_("A lesson needs at least one [[steps]] table."))
        named = {"file": path.resolve(), "name": name, "number": number}
        lesson = _build(Lesson, table | named | {"steps": steps, "runs": runs})
        if runs and not lesson.in_course:
            raise ValueError(_("Only the course's own lessons may train a run."))
        return lesson
    except RecursionError:
        raise InputError(_("{path}: it is nested too deeply.", path=path)) from None
    except (InputError, ValueError) as error:
        raise InputError(f"{place}: {error}") from None


def _read_step(table: Table, previous: Setup) -> Step:
    _check_kinds(table, {"choices": list[Table], "reveal": Table})
    own = dict(table)
    setup = _changed(previous, {f.name: own.pop(f.name) for f in fields(Setup) if f.name in own})
    reveal = _changed(setup, own.pop("reveal", {}))
    if reveal.view == setup.view and reveal.text == setup.text:
        reveal = replace(reveal, keys=setup.keys + reveal.keys)
    choices = [_build(Choice, each) for each in own.pop("choices", [])]
    return _build(Step, own | {"setup": setup, "reveal": reveal, "choices": choices})


def _changed(setup: Setup, changes: Table) -> Setup:
    """Another view starts from nothing, and another text from its own first moment."""
    given = _build(Setup, changes)
    if given.view:
        return given
    kept = {"view": setup.view, "model": setup.model, "text": setup.text}
    moment = None if "text" in changes else setup.moment
    return _build(Setup, kept | {"moment": moment} | changes | {"set": setup.set | given.set})


def _check_step(step: Step, models: list[str]) -> None:
    if not step.setup.view:
        raise ValueError(_("The first step must name a view."))
    for setup in (step.setup, step.reveal):
        if setup.model:  # never a path or hf:NAME, which would read or download something
            _check_among(re.sub(r"@\d{1,9}$", "", setup.model), models)
        for part in setup.hide:
            _check_among(part, list(PARTS))
    if step.ask or step.choices:
        right, count = sum(bool(choice.right) for choice in step.choices), len(step.choices)
        if not step.ask or step.do or right != 1 or not 2 <= count <= len(CHOICE_KEYS):
            raise ValueError(_("`ask` takes two to four `choices`, one `right`, and no `do`."))
    if bool(step.do) != bool(step.until) or step.has_task != bool(step.then):
        raise ValueError(_("`do` goes with `until`, and `then` goes with `ask` or `do`."))

    values = [*step.facts, *step.results]
    for expression in (*step.facts.values(), *step.results.values(), *step.all_claims):
        claims.check(expression, [*claims.PICTURE, *values])
    of_choices = (words for choice in step.choices for words in (choice.label, choice.why))
    for prose in (step.say, step.ask, step.do, step.then, *of_choices):
        for _literal, name, form, _conversion in Formatter().parse(prose):
            if name is not None and (name not in values or not NUMBER_FORM.fullmatch(form or "")):
                message = _("{name} is not a fact or a result, plain or with a form such as .0%.")
                raise ValueError(message.format(name=quoted(f"{name}:{form}" if form else name)))


def _check_among(name: str, known: list[str]) -> None:
    if name not in known:
        message = _("A lesson cannot use {name} here. It can use: {names}.")
        raise ValueError(message.format(name=quoted(name), names=join_list(known)))


def _build(kind: type[T], table: Table) -> T:
    """A misspelt key would silently drop a claim, so it is refused."""
    known = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    for key in table:
        if key not in known:
            raise ValueError(_("There is no key called {key}.", key=key))
    _check_kinds(table, {key: each.type for key, each in known.items()})
    for key, each in known.items():
        if key not in table and each.default is each.default_factory is MISSING:
            raise ValueError(_("`{key}` is missing.", key=key))
    return kind(**table)


def _check_kinds(table: Table, kinds: dict[str, Any]) -> None:
    for key, kind in kinds.items():
        if key in table and not _is_a(table[key], kind):
            raise ValueError(_("{key} holds the wrong kind of value.", key=key))


def _is_a(value: Any, wanted: Any) -> bool:
    container = get_origin(wanted)
    if container not in (list, dict):
        return wanted is Any or isinstance(value, wanted)
    if not isinstance(value, container):
        return False
    items = value.values() if container is dict else value
    return all(_is_a(item, get_args(wanted)[-1]) for item in items)
