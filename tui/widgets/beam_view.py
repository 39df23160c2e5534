"""Beam search to step through and to steer: its width, penalty, threshold, prefix and reference."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from nlplab.engine.decoding.results import BeamTrace, Fate, Search
from nlplab.tui.render.beam import (
    AttentionStrip,
    BeamTree,
    Path,
    hypothesis_heatmap,
    outcome_lines,
)
from nlplab.tui.render.canvas import fit
from nlplab.tui.widgets.bar import Bar, Item
from nlplab.tui.widgets.dialogs import Ask
from nlplab.tui.widgets.heatmap_view import control
from nlplab.tui.widgets.picture import Picture

if TYPE_CHECKING:
    from nlplab.engine.decoding.trace import Generation
    from nlplab.tui.panes.base import Pane

WIDTHS = (1, 2, 3, 4, 5, 8, 12, 20)
PENALTIES = (1.0, 1.5, 0.0, 0.6)
THRESHOLDS = (0.0, 5.0, 2.5, 1.0)
WIDE = 130  # columns from which the selected hypothesis has a heatmap of its own


class BeamView(Vertical):
    DEFAULT_CSS = """
    BeamView {
        Picture { overflow-y: hidden; }
        Horizontal { height: 1fr; }
        .tree { width: 1fr; }
        .attention { width: 36%; }
        .outcome { padding: 0 1; }
    }
    """

    def __init__(self, pane: "Pane") -> None:
        super().__init__()
        self.pane = pane
        self.tree_picture = Picture(classes="box tree")
        self.attention = Picture(classes="box attention")
        self.outcome, self.controls = Picture(classes="outcome"), Bar()
        self.search, self.reference = Search(width=4), ""
        self.trace: BeamTrace | None = None
        self.selected: Path = ()
        self.caption = ""
        self._generation: Callable[[], Generation] | None = None
        self._typed_prefix: str | None = None  # until the model has turned it into tokens
        self._go_to: int | None = None

    def compose(self) -> ComposeResult:
        yield Horizontal(self.tree_picture, self.attention)
        yield from (self.outcome, self.controls)

    def show(self, generation: Callable[[], "Generation"], caption: str = "") -> None:
        """`generation` is called in the background. Call `forget` first if its input is new."""
        self._generation, self.caption = cache(generation), caption
        self._run()

    def forget(self) -> None:
        """A prefix and a reference belong to one input and one vocabulary."""
        self.search, self.reference = replace(self.search, prefix=()), ""
        self.trace, self._typed_prefix, self._go_to = None, None, None

    def _run(self) -> None:
        if (generation := self._generation) is None:
            return
        search, reference, typed = self.search, self.reference, self._typed_prefix

        def work() -> BeamTrace:
            from nlplab.engine.decoding.trace import trace_search

            prefix = search.prefix if typed is None else tuple(generation().encode(typed))
            return trace_search(generation(), replace(search, prefix=prefix), reference)

        def done(trace: BeamTrace) -> None:
            if (search, reference, typed) == (self.search, self.reference, self._typed_prefix):
                self._take(trace)

        def failed(error: Exception) -> None:
            self.forget()
            self.pane.report(error)

        self.pane.compute(work, done, "beam", failed)

    def _take(self, trace: BeamTrace) -> None:
        stepper, best = self.pane.stepper, trace.finished[0].hypothesis.tokens
        position = stepper.position if self.trace else len(best)
        if self._typed_prefix is not None:
            position = len(trace.search.prefix) + 1
        elif self._go_to is not None:
            position = self._go_to
        elif trace.verdict and trace.verdict.fell_at and not (self.trace and self.trace.verdict):
            position = trace.verdict.fell_at
        self.trace, self.search, self._typed_prefix, self._go_to = trace, trace.search, None, None
        self.selected = best
        if self.display:
            stepper.load(len(trace.steps), position, speed=2, unit="step")
            self.draw()

    # Steering.

    def _change(self, **changes: Any) -> None:
        self.search = replace(self.search, **changes)
        self._run()

    def widen(self, by: int) -> None:
        self._change(width=WIDTHS[(WIDTHS.index(self.search.width) + by) % len(WIDTHS)])

    def next_penalty(self) -> None:
        self._change(length_penalty=_after(self.search.length_penalty, PENALTIES))

    def next_threshold(self) -> None:
        self._change(threshold=_after(self.search.threshold, THRESHOLDS))

    def force(self) -> None:
        """Go on from the selected candidate, whatever became of it."""
        if self.trace:
            self._go_to = len(self.selected) + 1
            self._change(prefix=self.selected)

    def undo(self) -> None:
        self._go_to = len(self.search.prefix)
        self._change(prefix=())

    def ask_prefix(self) -> None:
        def take(text: str) -> None:
            self._typed_prefix = text.strip()
            self._run()

        self.app.push_screen(Ask("Prefix", "The output must begin with:", "", take))

    def ask_reference(self) -> None:
        def take(text: str) -> None:
            self.reference = text.strip()
            self.trace = self.trace and replace(self.trace, verdict=None)
            self._run()

        message = "The output that you expected. Leave it empty for none."
        self.app.push_screen(Ask("Reference", message, self.reference, take))

    def move(self, down: int) -> None:
        if isinstance(tree := self.tree_picture.renderable, BeamTree):
            paths = [leaf.tokens for leaf in tree.leaves(self.tree_picture.size.height)]
            at = paths.index(self.selected) if self.selected in paths else 0
            self.selected = paths[max(0, min(len(paths) - 1, at + down))]
            self.draw()

    @on(Picture.Pointed, ".tree")
    def point(self, event: Picture.Pointed) -> None:
        event.stop()
        if isinstance(tree := self.tree_picture.renderable, BeamTree) and not event.dragging:
            leaves = tree.leaves(self.tree_picture.size.height)
            rows = tree.rows_shown(leaves, self.tree_picture.size.height)
            if 0 < event.at.y <= len(rows):
                self.selected = leaves[rows[event.at.y - 1]].tokens
                self.draw()

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    # Drawing.

    def on_resize(self) -> None:
        self.draw()

    def stepped(self) -> None:
        """Select the new step's candidate on the way to the winner, or else its best."""
        if self.trace:
            self.selected = self.trace.finished[0].hypothesis.tokens
            self.draw()

    def draw(self) -> None:
        if (trace := self.trace) is None:
            return
        step = max(0, min(self.pane.stepper.position, len(trace.steps)) - 1)
        tree = BeamTree(trace, step)
        if (path := self.selected[: step + 1]) not in tree.nodes:
            path = trace.steps[step][0].tokens
        self.selected, chosen = path, tree.nodes[path]
        rule = f"score = total / length^{trace.search.length_penalty:g}, end included"
        if chosen.fate is Fate.FINISHED:
            rule = f"{rule}: {trace.search.score(chosen.total, len(path)):.2f}"
        title = " · ".join(filter(None, ["Beam search", self.caption]))
        start = Text("Nothing is written yet. → takes a step, and space plays them.", "muted")
        begun = self.pane.stepper.position > 0
        self.tree_picture.show(replace(tree, selected=path) if begun else start, title, rule)
        lines: list[RenderableType] = []
        for line in outcome_lines(trace):
            line.truncate(max(1, self.size.width - 2), overflow="ellipsis")
            lines.append(line)
        lines += [Text(fit(note, self.size.width - 2), "warm") for note in trace.notes]
        self.attention.display = bool(chosen.attention) and self.size.width >= WIDE
        if self.attention.display:
            self.attention.show(hypothesis_heatmap(trace, path), "Its attention")
        elif chosen.attention:
            lines.insert(0, AttentionStrip(trace.source, chosen.attention))
        self.outcome.styles.height = len(lines)
        self.outcome.show(Group(*lines))
        self.controls.show(self._controls(trace.search))

    def _controls(self, search: Search) -> list[Item]:
        threshold = f"{search.threshold:g}" if search.threshold else "off"
        penalty = f"{search.length_penalty:g}"
        return [
            control("w", f"width {search.width}", partial(self.widen, 1)),
            control("a", f"length penalty {penalty}", self.next_penalty, f"penalty {penalty}"),
            control("h", f"threshold {threshold}", self.next_threshold),
            control("u", "unforce", self.undo)
            if search.prefix
            else control("g", "go on from here", self.force, "force"),
            control("y", "prefix", self.ask_prefix),
            control("r", "reference", self.ask_reference, "ref"),
        ]


def _after(value: float, cycle: tuple[float, ...]) -> float:
    return cycle[(cycle.index(value) + 1) % len(cycle)]
