"""Setting any of the app's views to what a step asks for, with no pane around it."""

from collections.abc import Iterator
from dataclasses import is_dataclass, replace
from importlib import import_module
from inspect import get_annotations
from typing import Any, Protocol, runtime_checkable

from textual.binding import Binding

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.lessons.claims import Names
from nlplab.engine.lessons.lesson import Setup
from nlplab.engine.messages import _
from nlplab.engine.runs.models import find_stored_model
from nlplab.engine.runs.starters import starter_for
from nlplab.tui.app import shell_of
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import View

LARGEST = 100  # of a number that a lesson sets: a beam or a stack of millions would never finish
BADLY_SET = _("This view cannot be shown as the lesson sets it:")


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
    except (ImportError, AttributeError, ValueError):
        kind = None
    is_view = isinstance(kind, type) and issubclass(kind, View) and hasattr(kind, "NAME")
    if not is_view or not (issubclass(kind, ModelView) or hasattr(kind, "show_example")):
        raise InputError(_("A lesson cannot show the view {name}.", name=quoted(setup.view)))
    if issubclass(kind, ModelView) and not setup.model:
        raise InputError(_("The view {name} needs a `model`.", name=quoted(setup.view)))
    view: View = kind()
    return view


async def stage(view: View, setup: Setup) -> None:
    """Returns once the mounted view shows it."""
    parts = {"above": view.above, "below": view.below, "side": view.pictures[-1]}
    for name, part in (parts | {"controls": view.controls}).items():
        if name in setup.hide:
            part.visible, part.styles.max_height = False, 0
    if isinstance(view, ModelView):
        subject = Subject(find_stored_model(setup.model), setup.text)
        view.subject = subject  # or `show` would forget the attributes
        _set_attributes(view, setup.set)
        view.excuse_for_faults = BADLY_SET if setup.set else ""
        view.show(subject, moment=setup.moment)
    elif isinstance(view, StandsAlone):
        _set_attributes(view, setup.set)
        try:
            view.show_example(setup.text)
        except (LookupError, ValueError, TypeError, ArithmeticError) as error:
            for name in setup.set:  # or its next redraw would fail too
                delattr(view, name)
            view.show_example(setup.text)
            raise InputError(f"{BADLY_SET} {error!r}") from None
    await shell_of(view).background.idle()
    if setup.moment is not None and not isinstance(view, ModelView):
        view.stepper.load(view.stepper.length, setup.moment)
        view.stepped()
    if isinstance(view, ModelView) and view.refusal:
        raise InputError(view.refusal)
    for key in setup.keys:
        await _press(view, key)
    # A learner who holds → to reach the end must arrive there.
    view.stepper.wraps = view.stepper.position == view.stepper.length


def takes_text(view: View) -> bool:
    return getattr(view, "TAKES_TEXT", False)


def show_own_text(view: View, text: str) -> None:
    """A starter makes way for the one of its family that reads the text's script."""
    if isinstance(view, ModelView) and view.subject:
        model = view.subject.model
        if model.is_starter and (suited := starter_for(text, model.name)) != model.name:
            model = find_stored_model(suited)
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
    choices = {name for kind in type(view).__mro__ for name in _choices_in(kind)}
    for name, value in values.items():
        if name not in choices or hasattr(View, name):
            raise InputError(_("This view has no setting called {name}.", name=quoted(name)))
        setattr(view, name, _in_place_of(getattr(view, name), value, name))


def _choices_in(kind: type) -> Iterator[str]:
    """The user's, whose first values stand in the class. None of Textual's, and no result."""
    if kind in View.__mro__:
        return
    types = get_annotations(kind)
    for name, first in vars(kind).items():
        is_plain = isinstance(first, int | float | str | tuple) or is_dataclass(first)
        may_be_unset = types.get(name) == int | None  # as a head is
        if (is_plain or may_be_unset) and name.islower() and not name.startswith("_"):
            yield name


def _in_place_of(old: Any, new: Any, name: str) -> Any:
    """A value of the old one's kind. A table changes some fields, as in `search.width = 1`."""
    match new:
        case dict() if is_dataclass(old) and not isinstance(old, type) and set(new) <= {*vars(old)}:
            return replace(old, **{k: _in_place_of(getattr(old, k), new[k], k) for k in new})
        case list() if isinstance(old, tuple) and len(old) in (0, len(new)):
            return tuple(_in_place_of(0, each, name) for each in new)
        case str() if isinstance(old, str):
            return new
        case int() if isinstance(old, int | float | None) and abs(new) <= LARGEST:
            return new
        case float() if isinstance(old, float) and abs(new) <= LARGEST:
            return new
    raise InputError(_("A lesson cannot set {name} to {value}.", name=name, value=quoted(str(new))))


async def _press(view: View, key: str) -> None:
    """Straight to the view, which may not have the focus yet."""
    position = view.stepper.position
    for kind in type(view).__mro__:
        for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ())):
            if binding.key == key and await view.app.run_action(binding.action, view):
                if view.stepper.position != position:  # its own message would come too late
                    view.stepped()
                return await shell_of(view).background.idle()
    raise InputError(_("The key {key} does nothing in this view.", key=quoted(key)))
