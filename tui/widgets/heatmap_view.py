"""A model's attention to explore: a cursor, each layer and head, or all of them at a glance."""

from collections.abc import Callable
from dataclasses import replace

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical

from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.tui.render.attention import Overview, head_heatmap, head_title, kind_name
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.heatmap import Cell, Heatmap
from nlplab.tui.widgets.bar import Bar, Item
from nlplab.tui.widgets.picture import Picture


def control(key: str, label: str, press: Callable[[], object], short: str = "") -> Item:
    """A key with what it is set to, which can also be clicked."""

    def text(words: str) -> Text:
        return Text.assemble((f" {key} ", "accent.bold"), (f"{words} ", "muted"))

    return Item(text(label), press, text(short) if short else None)


class HeatmapView(Vertical):
    DEFAULT_CSS = "HeatmapView Picture { height: 1fr; overflow-y: hidden; }"

    def __init__(self) -> None:
        super().__init__()
        self.picture, self.controls = Picture(), Bar()
        self.attention: Attention | None = None
        self.caption = ""
        self.kind = 0
        self.layer_number = -1  # the last
        self.head: int | None = None  # None is their mean
        self.cursor: Cell = (0, 0)
        self.origin: Cell = (0, 0)
        self.overview = self.words = False
        # A pane whose model can switch a head off sets this: (kind, layer, head).
        self.switch: Callable[[str, int, int], object] | None = None
        self._merged: dict[int, AttentionMap] = {}

    def compose(self) -> ComposeResult:
        yield from (self.picture, self.controls)

    def show(self, attention: Attention, caption: str = "") -> None:
        """Keeps the layer, head and cursor, as far as they still exist."""
        self.attention, self.caption, self._merged = attention, caption, {}
        self.draw()

    @property
    def map(self) -> AttentionMap | None:
        if not (self.attention and self.attention.maps):
            return None
        self.kind %= len(self.attention.maps)
        if self.words and self.kind not in self._merged:
            self._merged[self.kind] = self.attention.maps[self.kind].merged()
        return self._merged[self.kind] if self.words else self.attention.maps[self.kind]

    def move(self, down: int, across: int) -> None:
        if self.overview:
            self.layer_number = max(0, self.layer_number + down)
            self.head = max(0, (self.head or 0) + across)
        else:
            self.cursor = max(0, self.cursor[0] + down), max(0, self.cursor[1] + across)
        self.draw()

    def next_head(self) -> None:
        if shown := self.map:
            following = 0 if self.head is None else self.head + 1
            self.head = following if following < shown.weights.shape[1] else None
            self.draw()

    def next_layer(self) -> None:
        if shown := self.map:
            self.layer_number = (self.layer_number + 1) % len(shown.weights)
            self.draw()

    def next_kind(self) -> None:
        self.kind += 1
        self.draw()

    def toggle_overview(self) -> None:
        self.overview, self.origin = not self.overview, (0, 0)
        self.draw()

    def toggle_words(self) -> None:
        self.words = not self.words
        self.draw()

    def switch_head(self) -> None:
        if self.switch and (shown := self.map):
            self.head = self.head or 0
            self.switch(shown.kind, self.layer_number, self.head)

    def on_resize(self) -> None:
        self.draw()

    def draw(self) -> None:
        if (shown := self.map) is None:
            if self.attention:
                self.picture.show(Text("This model has no attention.", "muted"), self.caption)
                self.controls.show([])
            return
        layers, heads, queries, keys = shown.weights.shape
        self.layer_number = min(self.layer_number, layers - 1) % layers
        if self.head is not None or self.overview:
            self.head = min(self.head or 0, heads - 1)
        self.cursor = min(self.cursor[0], queries - 1), min(self.cursor[1], keys - 1)
        picture: Heatmap | Overview
        reading: str | Text
        if self.overview:
            picture = Overview(shown, (self.layer_number, self.head or 0), self.origin)
            title, reading = f"{kind_name(shown)} · every head", "arrows choose · a opens it"
        else:
            picture = head_heatmap(shown, self.layer_number, self.head)
            picture = replace(picture, cursor=self.cursor, origin=self.origin, centred=True)
            title, reading = head_title(shown, self.layer_number, self.head), _reading(picture)
        if self.picture.size:
            layout = picture.layout(*self.picture.size)
            self.origin = layout.rows.start, layout.columns.start
        self.picture.show(picture, " · ".join(filter(None, [title, self.caption])), reading)
        self.controls.show(self._controls(shown))

    def _controls(self, shown: AttentionMap) -> list[Item]:
        layers, heads = shown.weights.shape[:2]
        items = []
        if self.attention and len(self.attention.maps) > 1:
            items.append(control("n", shown.kind, self.next_kind))
        if layers * heads > 1:
            head = "mean" if self.head is None else f"{self.head + 1}/{heads}"
            items += [
                control("y", f"layer {self.layer_number + 1}/{layers}", self.next_layer),
                control("h", f"head {head}", self.next_head),
                control("a", "one head" if self.overview else "all heads", self.toggle_overview),
            ]
        items.append(control("w", "pieces" if self.words else "words", self.toggle_words))
        if self.switch:
            state = "on" if (self.layer_number, self.head) in shown.off else "off"
            items.append(control("d", f"switch {state}", self.switch_head, state))
        return items

    @on(Picture.Pointed)
    def point(self, event: Picture.Pointed) -> None:
        event.stop()
        picture = self.picture.renderable
        if isinstance(picture, Heatmap | Overview) and (
            cell := picture.layout(*self.picture.size).cell_at(*event.at)
        ):
            if not self.overview:
                self.cursor = cell
            elif cell != (self.layer_number, self.head):
                self.layer_number, self.head = cell
            elif not event.dragging:  # a second click opens it
                self.overview, self.origin = False, (0, 0)
            self.draw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move(*((0, 1) if event.shift else (1, 0)))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move(*((0, -1) if event.shift else (-1, 0)))


def _reading(heatmap: Heatmap) -> Text:
    row, column = cell = heatmap.cursor or (0, 0)
    masked = heatmap.hidden is not None and heatmap.hidden[cell]
    return Text.assemble(
        (f"{fit(heatmap.rows[row], 20)} → {fit(heatmap.columns[column], 20)}  ", "text"),
        ("masked" if masked else f"{heatmap.values[cell]:.3f}", "gold.bold"),
    )
