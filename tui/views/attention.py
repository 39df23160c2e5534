"""Numbers by token as a heatmap to explore: attention, an LSTM's gates, positional encodings."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.binding import Binding

from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.engine.inspect.protocols import Attends, HasGates, HasPositions, SwitchesHeads
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.attention import Overview, head_heatmap, head_title, kind_name
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.heatmap import Cell, Heatmap
from nlplab.tui.render.text import visible
from nlplab.tui.render.translations import changed_words, compared
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import CURSOR_KEYS, Box, Control, Sheet, notes
from nlplab.tui.widgets.picture import Picture

M = TypeVar("M")


@dataclass(frozen=True)
class Maps:
    attention: Attention
    switchable: bool = False
    usual: str | None = None  # the output with every head on, if some are off

    @cached_property
    def by_words(self) -> list[AttentionMap]:
        return [each.merged() for each in self.attention.maps]


class HeatmapView(ModelView[M, Maps]):
    """A cursor on one layer and head, or all of them at a glance."""

    BINDINGS = [
        *CURSOR_KEYS,
        Binding("pageup", "move(-10, 0)", show=False, tooltip=_("Cursor ten rows up")),
        Binding("pagedown", "move(10, 0)", show=False, tooltip=_("Cursor ten rows down")),
        Binding("comma", "move(0, -10)", show=False, tooltip=_("Cursor ten columns left")),
        Binding("full_stop", "move(0, 10)", show=False, tooltip=_("Cursor ten columns right")),
        Binding("h", "next_head", show=False, tooltip=_("Next head")),
        Binding("y", "next_layer", show=False, tooltip=_("Next layer")),
        Binding("a", "toggle_overview", show=False, tooltip=_("All layers and heads, or one")),
        Binding(
            "w", "toggle_words", show=False, tooltip=_("Merge pieces into words, or split them")
        ),
        Binding("n", "next_kind", show=False, tooltip=_("Next kind, such as cross or encoder")),
        Binding("d", "switch_head", show=False, tooltip=_("Switch this head off or on")),
    ]
    DEFAULT_CSS = "HeatmapView Picture { overflow-y: hidden; }"

    kind = 0
    layer_number = -1  # the last
    head: int | None = None  # None is their mean
    cursor: Cell = (0, 0)
    origin: Cell = (0, 0)
    overview = words = False

    @property
    def map(self) -> AttentionMap | None:
        if not (self.found and self.found.attention.maps):
            return None
        maps = self.found.by_words if self.words else self.found.attention.maps
        return maps[self.kind % len(maps)]

    def bytes_of(self, found: Maps) -> float:
        return 2e6 + sum(each.weights.nbytes for each in found.attention.maps)

    def redraw(self) -> None:
        """The layer, head and cursor stay from one answer to the next, as far as they exist."""
        if shown := self.map:
            layers, heads, queries, keys = shown.weights.shape
            self.layer_number = min(self.layer_number, layers - 1) % layers
            if self.head is not None or self.overview:
                self.head = min(self.head or 0, heads - 1)
            self.cursor = min(self.cursor[0], queries - 1), min(self.cursor[1], keys - 1)
        super().redraw()

    def draw(self, found: Maps) -> Sheet:
        above = [*_output_lines(found), *notes(found.attention.notes)]
        if (shown := self.map) is None:
            return Sheet(
                [Box(Text(_("This model has no attention."), "muted"), self.caption)], above
            )
        picture: Heatmap | Overview
        reading: str | Text
        if self.overview:
            picture = Overview(shown, (self.layer_number, self.head or 0), self.origin)
            title, reading = (
                _("{kind} · every head", kind=kind_name(shown)),
                _("arrows choose · a opens it"),
            )
        else:
            picture = head_heatmap(shown, self.layer_number, self.head)
            picture = replace(picture, cursor=self.cursor, origin=self.origin, centred=True)
            title, reading = head_title(shown, self.layer_number, self.head), _reading(picture)
        if self.main.size:
            layout = picture.layout(*self.main.size)
            self.origin = layout.rows.start, layout.columns.start
        box = Box(picture, f"{title} · {self.caption}", reading)
        return Sheet([box], above, controls=self._controls(found, shown), tall=True)

    def _controls(self, found: Maps, shown: AttentionMap) -> list[Control]:
        layers, heads = shown.weights.shape[:2]
        controls = [Control("n", _(shown.kind))] if len(found.attention.maps) > 1 else []
        if layers * heads > 1:
            layer = _("layer {number}/{count}", number=self.layer_number + 1, count=layers)
            head = _("head mean")
            if self.head is not None:
                head = _("head {number}/{count}", number=self.head + 1, count=heads)
            controls += [
                Control("y", layer),
                Control("h", head),
                Control("a", _("one head") if self.overview else _("all heads")),
            ]
        controls.append(
            Control("w", pgettext("key", "pieces") if self.words else pgettext("key", "words"))
        )
        if found.switchable:
            if (self.layer_number, self.head) in shown.off:
                controls.append(Control("d", _("switch on"), pgettext("switch", "on")))
            else:
                controls.append(Control("d", _("switch off"), pgettext("switch", "off")))
        return controls

    def compare(self, before: Maps, after: Maps) -> RenderableType:
        place = self.kind, self.layer_number, self.head
        remarks = dict.fromkeys(before.attention.notes + after.attention.notes)
        both = self.beside(*compared(before.attention, after.attention, *place))
        return Group(*notes(list(remarks)), both)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "switch_head":
            return bool(self.found and self.found.switchable)
        if action == "move" and self.pinned:  # a comparison has no cursor, and scrolls instead
            return False
        return super().check_action(action, parameters)

    def action_move(self, down: int, across: int) -> None:
        if self.overview:
            self.layer_number = max(0, self.layer_number + down)
            self.head = max(0, (self.head or 0) + across)
        else:
            self.cursor = max(0, self.cursor[0] + down), max(0, self.cursor[1] + across)
        self.redraw()

    def action_next_head(self) -> None:
        if shown := self.map:
            following = 0 if self.head is None else self.head + 1
            self.head = following if following < shown.weights.shape[1] else None
            self.redraw()

    def action_next_layer(self) -> None:
        if shown := self.map:
            self.layer_number = (self.layer_number + 1) % len(shown.weights)
            self.redraw()

    def action_next_kind(self) -> None:
        self.kind += 1
        self.redraw()

    def action_toggle_overview(self) -> None:
        self.overview, self.origin = not self.overview, (0, 0)
        self.redraw()

    def action_toggle_words(self) -> None:
        self.words = not self.words
        self.redraw()

    def action_switch_head(self) -> None:
        if self.subject and (shown := self.map):
            self.head = self.head or 0
            off = self.subject.off ^ {(shown.kind, self.layer_number, self.head)}
            self.steer(replace(self.subject, off=off))

    def point(self, event: Picture.Pointed) -> None:
        picture = event.picture.renderable
        if isinstance(picture, Heatmap | Overview) and (
            cell := picture.layout(*self.main.size).cell_at(*event.at)
        ):
            if not self.overview:
                self.cursor = cell
            elif cell != (self.layer_number, self.head):
                self.layer_number, self.head = cell
            elif not event.dragging:  # a second click opens it
                self.overview, self.origin = False, (0, 0)
            self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_move(*((0, 1) if event.shift else (1, 0)))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_move(*((0, -1) if event.shift else (-1, 0)))


class AttentionView(HeatmapView[Attends]):
    NAME, NEEDS = N_("attention"), Attends

    def compute(self, model: Attends, subject: Subject) -> Maps:
        usual = model.attention(subject.text)
        if not isinstance(model, SwitchesHeads) or model.lacks(SwitchesHeads):
            return Maps(usual)
        if not subject.off:
            return Maps(usual, switchable=True)
        changed = model.attention(subject.text, off=subject.off)
        return Maps(changed, switchable=True, usual=usual.output)


class PositionsView(HeatmapView[HasPositions]):
    NAME, NEEDS, STARTER = N_("positions"), HasPositions, HasPositions.starter

    def compute(self, model: HasPositions, subject: Subject) -> Maps:
        return Maps(model.positions(subject.text))


class GatesView(HeatmapView[HasGates]):
    NAME, NEEDS, STARTER = N_("gates"), HasGates, HasGates.starter

    def compute(self, model: HasGates, subject: Subject) -> Maps:
        return Maps(model.gates(subject.text))


def _output_lines(found: Maps) -> list[Text]:
    output = found.attention.output
    if not (output or found.usual):
        return []
    lines = [Text.assemble(("→ ", "muted"), changed_words(found.usual or output, output))]
    if found.usual is not None:
        usual = _("the same") if found.usual == output else visible(found.usual)
        lines.append(Text(_("every head on: {output}", output=usual), "muted"))
    return lines


def _reading(heatmap: Heatmap) -> Text:
    row, column = cell = heatmap.cursor or (0, 0)
    masked = heatmap.masked is not None and heatmap.masked[cell]
    return Text.assemble(
        (f"{fit(heatmap.rows[row], 20)} → {fit(heatmap.columns[column], 20)}  ", "text"),
        (_("masked") if masked else f"{heatmap.values[cell]:.3f}", "gold.bold"),
    )
