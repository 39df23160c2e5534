"""A training pane with a heatmap view and a beam view. Each has its keys while it is displayed."""

from textual import on
from textual.binding import Binding
from textual.widget import Widget

from nlplab.tui.panes.base import Pane
from nlplab.tui.panes.training import TrainingPane
from nlplab.tui.widgets.beam_view import BeamView
from nlplab.tui.widgets.heatmap_view import HeatmapView
from nlplab.tui.widgets.stepper import Stepper


def _keys(view: str, *rows: tuple[str, str, str]) -> list[Binding]:
    return [Binding(key, f"{view}({call})", show=False, tooltip=tip) for key, call, tip in rows]


class InspectingPane(TrainingPane):
    """A subclass yields `self.heatmap`, `self.beam` and `self.stepper`, and sets their `display`.

    The beam view needs the stepper on show; the heatmap needs it hidden, to have the arrow keys.
    """

    BINDINGS = [
        *_keys(
            "heatmap",
            ("up", "'move', (-1, 0)", "Cursor up"),
            ("down", "'move', (1, 0)", "Cursor down"),
            ("left", "'move', (0, -1)", "Cursor left"),
            ("right", "'move', (0, 1)", "Cursor right"),
            ("pageup", "'move', (-10, 0)", "Cursor ten rows up"),
            ("pagedown", "'move', (10, 0)", "Cursor ten rows down"),
            ("comma", "'move', (0, -10)", "Cursor ten columns left"),
            ("full_stop", "'move', (0, 10)", "Cursor ten columns right"),
            ("h", "'next_head'", "Next head"),
            ("y", "'next_layer'", "Next layer"),
            ("a", "'toggle_overview'", "All layers and heads, or one"),
            ("w", "'toggle_words'", "Merge pieces into words, or split them"),
            ("n", "'next_kind'", "Next kind of attention: cross, encoder, decoder"),
            ("d", "'switch_head'", "Switch this head off or on"),
        ),
        *_keys(
            "beam",
            ("up", "'move', (-1,)", "Select the hypothesis above"),
            ("down", "'move', (1,)", "Select the hypothesis below"),
            ("w", "'widen', (1,)", "A wider beam"),
            ("n", "'widen', (-1,)", "A narrower beam"),
            ("a", "'next_penalty'", "Next length penalty"),
            ("h", "'next_threshold'", "Next pruning threshold"),
            ("g", "'force'", "Force the selected hypothesis, and go on from it"),
            ("y", "'ask_prefix'", "Type a prefix to force"),
            ("u,backspace", "'undo'", "Stop forcing"),
            ("r", "'ask_reference'", "Type a reference, and see where it fell off the beam"),
        ),
        *_keys(
            "other_view",
            ("up", "'move', (-1,)", "The one before"),
            ("down", "'move', (1,)", "The next one"),
            ("h", "'next_head'", "Next head"),
            ("y", "'next_layer'", "Next layer"),
            ("n", "'next_kind'", "The other side: source or target"),
            ("r", "'ask_reference'", "Type your own translation"),
        ),
        # Binding a key again hides what the pane inherited for it, so those are repeated.
        *(
            binding
            for binding in Binding.make_bindings(Pane.BINDINGS)
            if binding.key in ("left", "right", "pageup", "pagedown", "comma", "full_stop")
        ),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.heatmap, self.beam = HeatmapView(), BeamView(self)
        self.other_view: Widget | None = None  # one on show, which gets the keys it has methods for

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "other_view":
            return hasattr(self.other_view, str(parameters[0])) and not self.pinned
        if action not in ("heatmap", "beam"):
            return super().check_action(action, parameters)
        view = self.heatmap if action == "heatmap" else self.beam
        possible = parameters != ("switch_head",) or self.heatmap.switch is not None
        return possible and view.is_mounted and view.display and not self.pinned

    def action_heatmap(self, method: str, arguments: tuple[int, ...] = ()) -> None:
        getattr(self.heatmap, method)(*arguments)

    def action_beam(self, method: str, arguments: tuple[int, ...] = ()) -> None:
        getattr(self.beam, method)(*arguments)

    def action_other_view(self, method: str, arguments: tuple[int, ...] = ()) -> None:
        getattr(self.other_view, method)(*arguments)

    @on(Stepper.Moved)
    def step_beam(self) -> None:
        if self.beam.display:
            self.beam.stepped()
