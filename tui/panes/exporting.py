"""What `e` offers: the pictures on show and, where there is one, the run or the experiment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType
from rich.text import Text
from textual.binding import Binding
from textual.widgets import Static

from nlplab.engine.destination import Destination
from nlplab.engine.messages import _
from nlplab.engine.runs.followed import Followed
from nlplab.tui.render.experiment import ExperimentPicture
from nlplab.tui.render.export import (
    ANIMATIONS,
    FIGURES,
    export_picture,
    formats_of,
    picture_format,
)
from nlplab.tui.render.figures.parts import Titled
from nlplab.tui.render.layout import stacked
from nlplab.tui.render.report import experiment_report, run_report
from nlplab.tui.render.run_figure import origin_notes, run_curves
from nlplab.tui.render.text import visible
from nlplab.tui.views.model_view import ModelView
from nlplab.tui.widgets.dialogs import SaveAs
from nlplab.tui.widgets.picture import palette_of
from nlplab.tui.widgets.recorder import FigureSaver, Playable, Recorder
from nlplab.tui.widgets.run_panel import RunPanel
from nlplab.tui.widgets.stepper import Stepper
from nlplab.tui.widgets.timeline import Timeline

if TYPE_CHECKING:
    from nlplab.tui.panes.pane import Pane


@dataclass(frozen=True)
class Offer:
    what: str
    name: str  # for the file, until the user types another
    formats: dict[str, Sequence[str]]  # the endings, by what they give
    write: Callable[[Destination], object]
    figure: Callable[[], RenderableType] = Group
    playable: Playable | None = None


class ExportAs(SaveAs):
    BINDINGS = [Binding("down,up", "next_offer", show=False)]

    def __init__(self, pane: "Pane[Any]") -> None:
        self.pane, self.offers = pane, offers_of(pane)
        self.offer = self.offers[0]
        super().__init__(_("Export"), self._menu(), self.offer.name, self._write)
        if len(self.offers) > 1:
            self.hint = _("↑↓ what to save · {hint}", hint=self.hint)

    def _menu(self) -> str:
        lines = []
        for offer in self.offers:
            kinds = (f"{' '.join(ends)} {gives}" for gives, ends in offer.formats.items() if ends)
            lines += [
                f"{'▶' if offer is self.offer else ' '} {offer.what}",
                f"    {' · '.join(kinds)}",
            ]
        return "\n".join(lines)

    def action_next_offer(self) -> None:
        last, self.offer = self.offer, self.offers[self.offers.index(self.offer) - 1]
        self.query_one(".message", Static).update(visible(self._menu(), keep_lines=True))
        if self.field.value == last.name:
            self.field.value = self.offer.name
            self.field.select_all()

    def _write(self, destination: Destination) -> None:
        endings = [ending for endings in self.offer.formats.values() for ending in endings]
        if picture_format(destination, endings) in (*FIGURES, *ANIMATIONS):
            destination.check()
        else:
            self.offer.write(destination)

    def saved(self, destination: Destination) -> None:
        kind = picture_format(destination)
        if kind in FIGURES:
            self.app.call_later(self.app.push_screen, FigureSaver(self.offer.figure(), destination))
        elif self.offer.playable and kind in ANIMATIONS:
            recorder = Recorder(self.pane, self.offer.playable, destination)
            self.app.call_later(self.app.push_screen, recorder)
        else:
            super().saved(destination)


def offers_of(pane: "Pane[Any]") -> list[Offer]:
    offers = [_pictures(pane)]
    offers += [_run(panel, panel.followed) for panel in pane.query(RunPanel) if panel.followed]
    shown = pane.view.main.renderable
    if isinstance(shown, ExperimentPicture):
        name, write = shown.design.name, lambda to: to.write_text(experiment_report(shown))
        what = _("The experiment {name}", name=name)
        offers.append(Offer(what, f"{name}.html", {_("report"): [".html"]}, write))
    return offers


def _pictures(pane: "Pane[Any]") -> Offer:
    pictures, sheet = pane.pictures(), pane.view.sheet
    boxes = stacked(Titled(picture.title_text(), picture.renderable) for picture in pictures)
    footnotes = (Text(visible(note), "muted") for note in sheet.footnotes)
    whole = Group(*sheet.above, boxes, *sheet.below, *footnotes, *_origins(pane))
    width = max((picture.size.width for picture in pictures), default=80)
    height = max((picture.size.height for picture in pictures), default=24)
    steppers = (each for each in pane.query(Stepper) if each.size and each.length)
    playable = next(map(_steps, steppers), None)
    endings = formats_of(whole, moves=playable is not None)
    formats: dict[str, Sequence[str]] = {
        _("as shown"): [each for each in endings if each not in (*FIGURES, *ANIMATIONS)],
        _("figure"): [each for each in endings if each in FIGURES],
        _("its steps"): [each for each in endings if each in ANIMATIONS],
    }
    write = partial(export_picture, whole, width=width, height=height, palette=palette_of(pane.app))
    return Offer(_("The picture"), f"{pane.name}.svg", formats, write, lambda: whole, playable)


def _origins(pane: "Pane[Any]") -> list[RenderableType]:
    view = pane.view
    answers = (view.pinned_answer, view.answer) if isinstance(view, ModelView) else ()
    models = {each.subject.model.name: each.subject.model for each in answers if each}
    runs = {name: model.run for name, model in models.items() if model.folder}
    return [note for name, run in runs.items() for note in origin_notes(name, run.config())]


def _steps(stepper: Stepper) -> Playable:
    def go_to(position: int) -> None:
        stepper.play(False)
        stepper.seek(position)

    return Playable(stepper.length + 1, go_to, partial(go_to, stepper.position))


def _run(panel: RunPanel, run: Followed) -> Offer:
    def write(to: Destination) -> None:
        to.write_text(run_report(run))

    film, steps, name = None, list(run.checkpoints), run.run.name
    if isinstance(panel, Timeline) and len(steps) > 1:
        film = Playable(
            len(steps), lambda n: panel.stop_at(steps[n]), partial(panel.stop_at, panel.cursor)
        )
    formats = {_("report"): (".html",), _("curves"): FIGURES, _("film"): ANIMATIONS if film else ()}
    what, curves = _("The run {name}", name=name), partial(run_curves, run)
    return Offer(what, f"{name}.html", dict(formats), write, curves, film)
