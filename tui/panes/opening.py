"""Choosing the model that a lab's pane shows: a run, a starter or a published one."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.binding import Binding

from nlplab.engine.destination import inputs
from nlplab.engine.errors import EncodingError, InputError
from nlplab.engine.hub.names import HUB, published
from nlplab.engine.messages import _
from nlplab.engine.models import find_model
from nlplab.engine.runs.models import find_run_or_starter, starter_names
from nlplab.engine.runs.run import State, list_runs
from nlplab.tui.widgets.dialogs import Ask, Choose, Download

if TYPE_CHECKING:
    from nlplab.tui.panes.lab import LabPane

PUBLISHED_KEY = Binding(
    "j", "open_published", _("Hugging Face"), tooltip=_("Open a published model")
)
EXAMPLES = "google/bert_uncased_L-2_H-128_A-2, google-bert/bert-base-chinese, distilbert/distilgpt2"


def open_named(pane: "LabPane", spec: str) -> None:
    from nlplab.engine.hub.files import fetch, find

    inputs.add(spec)
    pane.by_default = ""
    run = None
    with suppress(InputError):
        run = find_run_or_starter(spec)  # it may have no checkpoint yet
    if run and not published(spec) and run.config().lab in pane.labs:
        pane.timeline.follow(run)
        return
    model = find_model(spec, *pane.labs)
    if published(spec) and not find(model.name):
        pane.ensure_model()
        dialog = Download(model.name, partial(fetch, model.name))
        pane.app.push_screen(dialog, lambda done: pane.show_model(model) if done else None)
    else:
        pane.show_model(model)


def _open_reporting(pane: "LabPane", spec: str) -> None:
    with pane.reporting():
        open_named(pane, spec)


def choose(pane: "LabPane") -> None:
    options = {"": f"{pane.OPENS}…"}
    for name in starter_names():
        if find_run_or_starter(name).config().lab in pane.labs:
            options[name] = _("{name}  (starter)", name=name)
    for each in list_runs():
        if each.config and each.config.lab in pane.labs and each.status.state != State.REFUSED:
            name, data, state = each.run.name, each.config.source.label, _(each.status.state)
            options[name] = _("{name}  ({data}, {state})", name=name, data=data, state=state)

    def chosen(name: str | None) -> None:
        if name:
            _open_reporting(pane, name)
        elif name is not None:
            pane.action_open()

    pane.app.push_screen(Choose(_("Open"), "", options), chosen)


def ask_for_encoding(pane: "LabPane", path: Path, error: EncodingError) -> None:
    """Until it is decoded, nobody can tell whether a file is text to show or data to train on."""
    from nlplab.engine.preview import readings

    options = {name: f"{name:<10} {text[:28]}" for name, text in readings(error.sample)}
    if not options:
        raise error

    def chosen(encoding: str | None) -> None:
        if encoding:
            with pane.reporting():
                pane.open_path(path, encoding)

    message = _("{name} is in another encoding. Pick the one that reads well.", name=path.name)
    pane.app.push_screen(Choose(_("Encoding"), message, options), chosen)


def ask_for_published(pane: "LabPane") -> None:
    from nlplab.engine.hub.files import find

    def take(name: str) -> None:
        model = find_model(HUB + name.removeprefix(HUB))
        find(model.name)  # a bad name keeps the dialog open
        pane.call_later(_open_reporting, pane, model.name)

    pane.app.push_screen(
        Ask("Hugging Face", _("A folder, or a name: {examples}", examples=pane.PUBLISHED), "", take)
    )
