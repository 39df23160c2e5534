"""The Vectors pane: a map of words, their neighbours, analogies, and a grid of counts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from nlplab.engine.data.language import main_script
from nlplab.engine.labs.vectors.count_grid import CountGrid, count_grid
from nlplab.engine.labs.vectors.formats import looks_like_vectors
from nlplab.engine.labs.vectors.projection import WordMap
from nlplab.engine.labs.vectors.queries import Answer, ask_analogy, ask_words
from nlplab.engine.runs.models import Model
from nlplab.tui.panes.training import TrainingPane
from nlplab.tui.render.heatmap import Heatmap
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.render.text import visible
from nlplab.tui.render.word_map import MapPicture, MatchLists, grid_picture
from nlplab.tui.widgets.picture import Picture

MAP, NEIGHBOURS, ANALOGY, COUNTS = "map", "neighbours", "analogy", "counts"
SENTENCES = "Cats chase mice. Dogs chase balls. Cats eat fish. Dogs eat meat."
HINTS = {
    MAP: "Words to draw; a comma starts a new colour",
    NEIGHBOURS: "One word or several",
    ANALOGY: "Three words: A is to B as C is to what?",
    COUNTS: "A few sentences",
}
WINDOWS = (1, 2, 3, 5, 10)


@dataclass(frozen=True)
class Shown:
    view: str
    model: Model
    answer: Answer


def answer(model: Model, view: str, typed: str) -> Answer:
    return ask_analogy(model, typed) if view == ANALOGY else ask_words(model, typed, view == MAP)


class VectorsPane(TrainingPane):
    TEXT = "king queen"
    OPENS = "Text to train on, or a GloVe or word2vec file"
    VIEWS = (MAP, NEIGHBOURS, ANALOGY, COUNTS)
    BINDINGS = [
        Binding("down", "browse(1)", "word", key_display="↑↓", tooltip="Next word"),
        Binding("up", "browse(-1)", show=False, tooltip="Previous word"),
        Binding("right", "across(1)", show=False, tooltip="Next column of the counts"),
        Binding("left", "across(-1)", show=False, tooltip="Previous column of the counts"),
        Binding("w", "window", "window", tooltip="Count over a wider window"),
        Binding("r", "weighting", "PPMI", tooltip="Raw counts, or positive PMI"),
    ]
    DEFAULT_CSS = """
    VectorsPane {
        #pictures { height: 1fr; }
        #main { width: 1fr; }
        #side { width: 28%; min-width: 24; max-width: 48; overflow-y: hidden; }
        #side.wide { width: 36%; max-width: 80; }
        #remark { height: 1; padding: 0 1; overflow-y: hidden; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.main, self.side = Picture("main"), Picture("side")
        self.remark = Picture("remark", classes=None)
        self.typed = dict.fromkeys(self.VIEWS, "") | {COUNTS: SENTENCES}
        self.shown: Shown | None = None
        self.last_maps: dict[str, WordMap] = {}  # each view's next map is turned to match
        self.selected = 0
        self.grid: CountGrid | None = None
        self.cell, self.window, self.weighted = (0, 1), WINDOWS[0], False

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self.main, self.side, id="pictures")
        yield self.remark

    def usual_data(self) -> str:
        return "chinese-classics" if main_script(self.text) == "Han" else super().usual_data()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("across", "window", "weighting"):
            return self.view == COUNTS
        if action == "browse":
            return self.view in (MAP, COUNTS)
        return super().check_action(action, parameters)

    # Taking input.

    def set_text(self, text: str) -> None:
        self.typed[self.view], self.selected = text, 0
        super().set_text(text)

    def open_path(self, path: Path) -> None:
        if looks_like_vectors(path):
            self.open_model(str(path))
        else:
            super().open_path(path)

    def open_text(self, text: str, name: str) -> None:
        if self.model is None:
            self.begin()
        self.typed[COUNTS] = text
        self.set_view(COUNTS)

    def _offer(self, text: str) -> None:
        """Put this view's words in the prompt, unless the user is typing there."""
        self.text, self.prompt.field.placeholder = " ".join(text.split()), HINTS[self.view]
        if not self.prompt.field.has_focus:
            self.prompt.field.value = self.text
            self.prompt.field.cursor_position = 0

    def action_browse(self, by: int) -> None:
        if self.view == COUNTS:
            self._point_at(self.cell[0] + by, self.cell[1])
        else:
            self.selected += by
            self._draw()

    def action_across(self, by: int) -> None:
        self._point_at(self.cell[0], self.cell[1] + by)

    def action_window(self) -> None:
        self.window = WINDOWS[(WINDOWS.index(self.window) + 1) % len(WINDOWS)]
        self.update()

    def action_weighting(self) -> None:
        self.weighted = not self.weighted
        self.update()

    @on(Picture.Pointed, "#main")
    def click_main(self, event: Picture.Pointed) -> None:
        picture = self.main.renderable
        if isinstance(picture, Heatmap):
            self._point_at(*picture.layout(*self.main.size).cell_at(*event.at) or self.cell)
        elif isinstance(picture, MapPicture) and (
            word := picture.word_at(*event.at, *self.main.size)
        ):
            self.selected = picture.map.words.index(word)
            self._draw()

    @on(Picture.Pointed, "#remark")
    def click_remark(self, event: Picture.Pointed) -> None:
        if self.view == COUNTS and not event.dragging:
            self.action_window() if event.at.x < 13 else self.action_weighting()

    # Computing and drawing.

    def redraw(self) -> None:
        view, model, typed = self.view, self.model, self.typed[self.view]
        if view == COUNTS:
            window, weighted = self.window, self.weighted
            self._offer(typed)
            self.compute(lambda: count_grid(typed, window, weighted), self._take_grid)
        elif model:
            self.compute(lambda: Shown(view, model, answer(model, view, typed)), self._take)

    def _take(self, shown: Shown) -> None:
        if shown.view == self.view:
            turned = shown.answer.map.aligned_to(self.last_maps.get(shown.view))
            self.shown = replace(shown, answer=replace(shown.answer, map=turned))
            self.last_maps[shown.view] = turned
            self._offer(shown.answer.asked)
            self._draw()

    def _arrange(self, side: bool, wide: bool, remark: Text) -> None:
        self.side.display, self.remark.display = side, bool(remark)
        self.side.set_class(wide, "wide")
        self.remark.show(remark)

    def _draw(self) -> None:
        if self.shown is None or self.shown.view != self.view:
            return
        model, found = self.shown.model, self.shown.answer
        where = f"{model.name} at step {model.step:,}" if model.folder else Path(model.name).name
        beside = self.view != NEIGHBOURS and bool(found.lists)
        self._arrange(beside, self.view == ANALOGY, Text(visible(found.remark), "warm"))
        if self.view == NEIGHBOURS or not found.lists:
            self.main.show(MatchLists(found.lists, fitted=True), f"Nearest by cosine · {where}")
            return
        heading = list(found.lists)[self.selected % len(found.lists)]
        kept = f"these two directions hold {found.map.kept:.0%} of the spread"
        self.main.show(MapPicture(found.map, heading, links=found.links), f"Map · {where}", kept)
        matches = MatchLists({heading: found.lists[heading]}, headings=False, fitted=True)
        self.side.show(matches, heading if self.view == ANALOGY else f"Near {heading}")

    def _take_grid(self, grid: CountGrid) -> None:
        self.grid = grid
        if self.view == COUNTS:
            self.last_maps[COUNTS] = grid.as_map().aligned_to(self.last_maps.get(COUNTS))
            self._point_at(*self.cell)

    def _point_at(self, row: int, column: int) -> None:
        if (grid := self.grid) is None or COUNTS not in self.last_maps:
            return
        self.cell = row, column = row % len(grid.words), column % len(grid.words)
        kind = "positive PMI" if self.weighted else "raw counts"
        switches = (
            ("w", "accent.bold"),
            f" window {self.window:<4}",
            ("r", "accent.bold"),
            f" {kind}",
        )
        self._arrange(True, True, Text.assemble(*switches))
        pair = f"{grid.words[row]} near {grid.words[column]}: {grid.values[row, column]:.3g}"
        self.main.show(grid_picture(grid, self.cell), "Who stands near whom", pair)
        self.side.show(MapPicture(self.last_maps[COUNTS], grid.words[row]), "The rows, by SVD")

    def compare(self, pinned: Model, current: Model) -> Callable[[], RenderableType]:
        view = MAP if self.view == COUNTS else self.view
        typed, last = self.typed[view], self.last_maps.get(view)

        def work() -> RenderableType:
            after = answer(current, view, typed)
            before = answer(pinned, view, after.asked)
            new = after.newcomers(before)
            left: RenderableType = MatchLists(before.top_lists())
            right: RenderableType = MatchLists(after.top_lists(), new)
            change = f"≠ {len(new)} new in the top ten"
            if view == MAP:
                moved = after.moved(before)
                left = MapPicture(first := before.map.aligned_to(last))
                right = MapPicture(after.map.aligned_to(first), marked=moved)
                change = f"≠ {len(moved)} have a new nearest word"
            if not before.lists:
                left = Text(visible(before.remark), "warm")
            return SideBySide(pinned.label, left, f"{current.label}: {change}", right)

        return work
