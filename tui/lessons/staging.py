"""Setting any of the app's views to what a step asks for, with no pane around it."""

import asyncio
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from importlib import import_module
from typing import Any, Protocol, runtime_checkable

from textual.binding import Binding

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.lessons.claims import Names
from nlplab.engine.lessons.lesson import Setup
from nlplab.engine.messages import _
from nlplab.engine.models import find_model
from nlplab.engine.runs.starters import starter_for
from nlplab.tui.app import shell_of
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import View


@runtime_checkable
class StandsAlone(Protocol):
    """What a view with no model offers a lesson. Slow work goes to the app's `background`."""

    @property
    def found(self) -> object:
        """What it has computed, for the claims."""

    def show_example(self, text: str) -> None:
        """Called once it is mounted and its attributes are set. It may ignore the text."""


def make_view(setup: Setup) -> View:
    module, _dot, name = setup.view.rpartition(".")
    try:
        kind = getattr(import_module(f"nlplab.tui.views.{module}"), name)
    except (ImportError, AttributeError):
        kind = None
    view = kind() if isinstance(kind, type) and issubclass(kind, View) else None
    if not isinstance(view, ModelView | StandsAlone):
        raise InputError(_("A lesson cannot show the view {name}.", name=quoted(setup.view)))
    assert isinstance(view, View)
    return view


async def stage(view: View, setup: Setup) -> None:
    """Returns once the mounted view shows it."""
    parts = {"above": view.above, "below": view.below, "side": view.pictures[-1]}
    for name, part in (parts | {"controls": view.controls}).items():
        if name in setup.hide:
            part.visible, part.styles.max_height = False, 0
    if isinstance(view, ModelView):
        view.subject = subject = Subject(find_model(setup.model), setup.text)  # or it would forget
        _set_attributes(view, setup.set)
        view.show(subject, moment=setup.moment)
    elif isinstance(view, StandsAlone):
        _set_attributes(view, setup.set)
        view.show_example(setup.text)
    await _at_rest(view)
    if setup.moment is not None and not isinstance(view, ModelView):
        view.stepper.load(view.stepper.length, setup.moment)
        view.stepped()
    if isinstance(view, ModelView) and view.refusal:
        raise InputError(view.refusal)
    for key in setup.keys:
        await _press(view, key)


def takes_text(view: View) -> bool:
    return getattr(view, "TAKES_TEXT", False)


def show_own_text(view: View, text: str) -> None:
    """A starter makes way for the one of its family that reads the text's script."""
    if isinstance(view, ModelView) and view.subject:
        model = view.subject.model
        if model.is_starter and (suited := starter_for(text, model.name)) != model.name:
            model = find_model(suited)
        view.show(Subject(model, text))
    elif isinstance(view, StandsAlone):
        view.show_example(text)


def picture_of(view: View) -> Names:
    """The names that a lesson's expressions start from."""
    subject = view.answer.subject if isinstance(view, ModelView) and view.answer else None
    return {
        "view": view,
        "found": getattr(view, "found", None),
        "moment": view.stepper.position,
        "text": subject.text if subject else "",
    }


def _set_attributes(view: View, values: dict[str, Any]) -> None:
    """A table changes some fields of a dataclass, as in `search.width = 1`."""
    for name, value in values.items():
        old: Any = getattr(view, name, print)
        if name.startswith("_") or isinstance(old, Callable):  # type: ignore[arg-type]
            raise InputError(_("This view has no setting called {name}.", name=quoted(name)))
        if isinstance(value, dict) and is_dataclass(old) and not isinstance(old, type):
            value = replace(old, **value)
        setattr(view, name, tuple(value) if isinstance(value, list) else value)


async def _press(view: View, key: str) -> None:
    """Straight to the view, which may not have the focus yet."""
    position = view.stepper.position
    for kind in type(view).__mro__:
        for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ())):
            if binding.key == key and await view.app.run_action(binding.action, view):
                if view.stepper.position != position:  # its own message would come too late
                    view.stepped()
                return await _at_rest(view)
    raise InputError(_("The key {key} does nothing in this view.", key=quoted(key)))


async def _at_rest(view: View) -> None:
    while shell_of(view).background.busy:
        await asyncio.sleep(0.005)
