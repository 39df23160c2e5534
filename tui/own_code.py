"""Putting a learner's answers into the real models while the app runs, and where to see them."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nlplab.engine.errors import USER_ERRORS, InputError
from nlplab.engine.exercises.catalogue import Sheet
from nlplab.engine.exercises.checker import CRASHED
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.messages import _
from nlplab.engine.stand_ins import STAND_INS
from nlplab.tui.app import LabApp
from nlplab.tui.panes import PANES


class Place(NamedTuple):
    pane: str
    view: str = ""
    advice: str = ""  # if the view alone does not call the function
    model: str | None = None  # to open, if not every model has the part


TRAIN = _("Press t to train with it.")
TRANSFORMER = "translator-zh-en"  # the pane may have an LSTM open
BY_TRACK = {
    "Network": Place("images", "gradient check"),
    "Vectors": Place("vectors", advice=TRAIN),
    "Parser": Place("parser", advice=TRAIN),
    "Translate": Place("translator", "attention", model=TRANSFORMER),
}
BY_NAME = {
    "nearest-neighbours": Place("images", "neighbours"),
    "cooccurrence": Place("vectors", advice=_("Press s, and train with the method svd.")),
    "analogies": Place("vectors", "analogy"),
    "transitions": Place("parser", "your sentence"),
    "learn-bpe": Place("translator", advice=TRAIN),
    "shifted-targets": Place("translator", "pair"),
    "lstm-cell": Place("translator", "gates", model="translator-zh-en-lstm"),
    "beam-search": Place("translator", "samples"),
    "beam-step": Place("translator", "samples"),
    "kv-cache": Place("translator", "beam", model=TRANSFORMER),
    "choose-masks": Place("bert", advice=TRAIN),
    "best-span": Place("finetune", advice=_("A model that answers questions will use it.")),
    "top-p": Place("gpt", "sampling", advice=_("It is used once top-p is below 1.")),
    "zero-one-bfs": Place("grid", "search"),
}


def place_of(sheet: Sheet) -> Place | None:
    """None if no pane calls its function."""
    place = BY_NAME.get(sheet.name) or BY_TRACK.get(sheet.track)
    return place if place and place.pane in PANES else None


class OwnCode:
    """The swaps wait their turn among the models' tasks, so none happens during an answer."""

    def __init__(self, app: LabApp, changed: Callable[[], object]) -> None:
        self.findings: dict[str, Finding] = {}  # of the answers that are in, by exercise
        self._app, self._changed, self._in_force = app, changed, ExitStack()
        self._given_at_start = bool(STAND_INS)

    def put_in(self, name: str, finding: Finding, place: Place | None = None) -> None:
        """Or its newer version. Then go to the place."""
        if self._given_at_start:
            raise InputError(
                _("The app was started with your code in it. Start it again for more.")
            )
        self._swap(self.findings | {name: finding}, place)

    def take_out(self, name: str) -> None:
        self._swap({other: each for other, each in self.findings.items() if other != name})

    def close(self) -> None:
        self._in_force.close()

    def _swap(self, findings: dict[str, Finding], place: Place | None = None) -> None:
        def done(_result: object = None) -> None:
            for pane in self._app.panes.values():
                with pane.reporting():
                    pane.recompute()
            self._changed()
            if place and self.findings:
                self._app.call_later(self._go_to, place)

        def failed(error: Exception) -> None:
            self.findings = {}
            done()
            if isinstance(error, USER_ERRORS):
                error = InputError(
                    _("{error} The models run nlplab's own code again.", error=error)
                )
            self._app.report(error)

        self.findings = findings
        self._changed()
        self._app.background.submit(self, partial(self._load, findings), done, failed)

    def _load(self, findings: dict[str, Finding]) -> None:
        from nlplab.engine.exercises.own_code import running, stand_in

        self.close()
        for each in findings.values():
            if each.message == CRASHED:  # here, it would take the app with it
                raise InputError(
                    _("{file} cannot be used. {cause}", file=each.file, cause=_(CRASHED))
                )
        if stand_ins := [stand_in(name, Path(each.file), each) for name, each in findings.items()]:
            self._in_force.enter_context(running(stand_ins))

    async def _go_to(self, place: Place) -> None:
        pane = await self._app.action_pane(place.pane, place.model)
        for view in pane.views:
            if place.view == view.NAME:
                pane.select(type(view))
        if place.advice:
            self._app.notify(place.advice)
