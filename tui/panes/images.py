"""The Images pane: what a two-layer network has learned, where it errs, and its gradients."""

from collections.abc import Callable
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from nlplab.engine.data.sources import DEMO
from nlplab.engine.errors import InputError
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run
from nlplab.tui.panes.training import TrainingPane
from nlplab.tui.render.classifier_views import (
    CHECK,
    CONFUSION,
    CURVES,
    LEARNED,
    MISTAKES,
    NEIGHBOURS,
    TABLE_ROWS,
    Box,
    Look,
    boxes,
    curve_boxes,
    side_by_side,
)
from nlplab.tui.render.heatmap import Heatmap
from nlplab.tui.render.pixels import Gallery
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.dialogs import Choose
from nlplab.tui.widgets.picture import Picture

DEMO_SECONDS = "20"


class ImagesPane(TrainingPane):
    OPENS = "Images or a table to train on"
    VIEWS = (LEARNED, CONFUSION, MISTAKES, NEIGHBOURS, CURVES, CHECK)
    BINDINGS = [
        Binding("d", "data", "data", tooltip="Train on spirals, shapes or CIFAR-10"),
        Binding("down", "browse(1)", "more", key_display="↑↓", tooltip="Next page, example or row"),
        Binding("up", "browse(-1)", show=False, tooltip="Previous page, example or row"),
        Binding("right", "across(1)", show=False, tooltip="Next column of the confusion matrix"),
        Binding(
            "left", "across(-1)", show=False, tooltip="Previous column of the confusion matrix"
        ),
        Binding("r", "rank", "rank", tooltip="Show the strongest hidden units first, or not"),
        Binding("n", "metric", "L1/L2", tooltip="Measure distance by L1 or by L2"),
    ]
    DEFAULT_CSS = """
    ImagesPane {
        #pictures { height: 1fr; }
        #main { width: 3fr; }
        #side { width: 2fr; }
        #side.even { width: 3fr; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.main, self.side = Picture("main"), Picture("side")
        self.look = Look(self.view)
        self.boxes: list[Box] = []

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self.main, self.side, id="pictures")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        only_in = {"across": CONFUSION, "rank": LEARNED, "metric": NEIGHBOURS}
        if action in only_in:
            return self.view == only_in[action]
        return (
            self.view != CURVES if action == "browse" else super().check_action(action, parameters)
        )

    # Training.

    def _demo_on_show(self) -> str | None:
        config = self.panel.followed and self.panel.followed.config
        return str(config.settings.get("demo")) if config and config.source.synthetic else None

    def usual_data(self) -> str:
        return DEMO if self._demo_on_show() else super().usual_data()

    def train(self, values: dict[str, str]) -> None:
        """Demo data means the kind that is on show, and needs less than the usual minute."""
        if values.get("data", self.usual_data()) != DEMO:
            super().train(values)
            return
        timed = {"seconds", "steps", "epochs", "preset"}.intersection(values)
        implied = {"demo": self._demo_on_show() or "shapes"} | (
            {} if timed else {"seconds": DEMO_SECONDS}
        )
        super().train(implied | values)
        for key in implied.keys() - values.keys():
            del self.chosen[self.lab.name][key]

    def action_data(self) -> None:
        def chosen(name: str | None) -> None:
            if name:
                with self.reporting():
                    self.train(
                        {"data": name} if name == "cifar10" else {"data": DEMO, "demo": name}
                    )

        options = {
            "cifar10": "CIFAR-10: photographs in ten classes",
            "shapes": "Shapes: small synthetic pictures",
            "spirals": "Spirals: synthetic points in the plane",
        }
        self.app.push_screen(
            Choose("Train on", "For your own data, press o or s.", options), chosen
        )

    # Looking around.

    def _change(self, **changes: object) -> None:
        self.look = replace(self.look, **changes)  # type: ignore[arg-type]
        self.update()

    def action_browse(self, by: int) -> None:
        if self.view == CONFUSION:
            self._move_cell(by, 0)
        elif self.boxes:
            box, widget = self.boxes[-1], self.side if len(self.boxes) > 1 else self.main
            if self.view in (LEARNED, MISTAKES):
                by *= (
                    box.picture.shown(*widget.size)
                    if isinstance(box.picture, Gallery)
                    else TABLE_ROWS
                )
            if self.look.start + by < box.count:
                self._change(start=max(0, self.look.start + by))

    def action_across(self, by: int) -> None:
        self._move_cell(0, by)

    def _move_cell(self, down: int, across: int) -> None:
        if isinstance(grid := self.main.renderable, Heatmap) and grid.cursor:
            row, column = self.look.cell or grid.cursor
            self._change(cell=(row + down, column + across))

    def action_rank(self) -> None:
        self._change(start=0, ranked_by=None if self.look.ranked_by else self.model)

    def action_metric(self) -> None:
        self._change(metric="l1" if self.look.metric == "l2" else "l2")

    @on(Picture.Pointed, "#main, #side")
    def click_picture(self, event: Picture.Pointed) -> None:
        """Picks a cell of the matrix. Elsewhere it turns the page: back, in the left third."""
        picture, size = event.picture.renderable, event.picture.size
        if self.view == CONFUSION:
            if isinstance(picture, Heatmap) and (cell := picture.layout(*size).cell_at(*event.at)):
                self._change(cell=cell)
        elif not event.dragging and self.view != CURVES:
            self.action_browse(-1 if event.at.x < size.width / 3 else 1)

    # Drawing.

    def follow(self, run: Run, step: int | None = None) -> None:
        ended = not run.status().state.alive and run.checkpoints()
        self.look = Look(self.view, 0, Model.of(run) if ended else None, self.look.metric)
        super().follow(run, step)

    def go_to(self, step: int | None) -> None:
        super().go_to(step)
        if self.view == CURVES:  # they grow between checkpoints too
            self.redraw()

    def redraw(self) -> None:
        if self.look.view != self.view:
            self.look = replace(self.look, view=self.view, start=0)
            self._show([Box(Text("Working…", "muted"))])
        model, look = self.model, self.look

        def take(found: list[Box]) -> None:
            if look.view == self.view:
                self._show(found)

        def failed(error: Exception) -> None:
            if not isinstance(error, InputError):
                self.report(error)
            take([Box(Text(visible(str(error)), "warm"), "This view needs the run's data")])

        if self.view == CURVES and self.panel.followed:
            self._show(curve_boxes(self.panel.followed, self.panel.smoothing, self.panel.cursor))
        elif model:
            self.compute(lambda: boxes(model, look), take, failed=failed)

    def _show(self, found: list[Box]) -> None:
        self.boxes, self.side.display = found, len(found) > 1
        self.side.set_class(self.view == CURVES, "even")
        for widget, box in zip((self.main, self.side), found, strict=False):
            widget.show(box.picture, box.title, box.subtitle)

    def compare(self, pinned: Model, current: Model) -> Callable[[], RenderableType]:
        look = replace(self.look, view=self.view)
        return lambda: side_by_side(pinned, current, look)
