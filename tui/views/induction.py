"""Which heads have learnt to copy what came after an earlier copy of this token, and when."""

from typing import NamedTuple

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text
from textual.binding import Binding
from textual.message import Message

from nlplab.engine.inspect.next_token import Induction
from nlplab.engine.inspect.protocols import Induces
from nlplab.engine.labs.gpt.browsing import along_run, induction_at
from nlplab.engine.messages import N_, _
from nlplab.tui.render.heatmap import Cell
from nlplab.tui.render.induction import KINDS, AlongTheRun, Heads, TwoLosses, scores_of
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet, lead
from nlplab.tui.widgets.picture import Picture

QUESTIONS = (
    _("Random tokens come twice. Which heads look at what came next the first time?"),
    _("Random tokens come twice. Which heads look at the token just before?"),
)


class Scored(NamedTuple):
    now: Induction
    step: int
    by_step: dict[int, Induction]


class InductionView(ModelView[Induces, Scored]):
    NAME, NEEDS, STARTER, TAKES_TEXT = N_("induction"), Induces, Induces.starter, False
    BINDINGS = [
        Binding("right", "move(0, 1)", show=False, tooltip=_("The next head")),
        Binding("left", "move(0, -1)", show=False, tooltip=_("The head before")),
        Binding("down", "move(1, 0)", show=False, tooltip=_("The next layer")),
        Binding("up", "move(-1, 0)", show=False, tooltip=_("The layer before")),
        Binding("n", "other_score", show=False, tooltip=_("Induction or previous-token scores")),
        Binding("r", "repeats", show=False, tooltip=_("Train on random letters that repeat")),
    ]
    DEFAULT_CSS = """
    InductionView Picture { overflow-y: hidden; }
    InductionView .box.side { width: 38%; }
    """

    class RepeatsWanted(Message):
        pass

    class Scrubbed(Message):
        def __init__(self, step: int) -> None:
            super().__init__()
            self.step = step

    def __init__(self) -> None:
        super().__init__()
        self.previous = False  # whether the scores on show are for the previous token
        self.cursor: Cell | None = None  # at first, on the head that ends highest

    def compute(self, model: Induces, subject: Subject) -> Scored:
        by_step = along_run(subject.model, induction_at)
        return Scored(induction_at(subject.model), subject.model.step, by_step)

    def forget(self) -> None:
        self.cursor = None

    def _head(self, found: Scored) -> Cell:
        scores = scores_of([found.now, *found.by_step.values()][-1], self.previous)
        layer, head = self.cursor or np.unravel_index(scores.argmax(), scores.shape)
        return int(layer) % scores.shape[0], int(head) % scores.shape[1]

    def draw(self, found: Scored) -> Sheet:
        layer, head = cell = self._head(found)
        score = scores_of(found.now, self.previous)[cell]
        place = _("layer {layer} head {head}: ", layer=layer + 1, head=head + 1)
        reading = Text(f"{place}{score:.2f}", "gold.bold")
        heads = Heads(found.now, self.previous, cell)
        title = KINDS[self.previous].capitalize()
        below = []
        if len(found.by_step) > 1:
            run = AlongTheRun(found.by_step, found.step, cell, self.previous)
            message = _("loss {first:.2f}, then {repeat:.2f}")
            losses = message.format(first=found.now.first_loss, repeat=found.now.repeat_loss)
            boxes = [Box(run, self.caption, losses), Box(heads, title, reading)]
        else:
            boxes = [Box(heads, f"{title} · {self.caption}", reading)]
            below.append(TwoLosses(found.now))
        above = [lead(QUESTIONS[self.previous])]
        controls = [
            Control("n", KINDS[not self.previous]),
            Control("r", _("watch such a head form")),
        ]
        return Sheet(boxes, above, below, controls, tall=True)

    def compare(self, before: Scored, after: Scored) -> RenderableType:
        left, right = (
            Group(TwoLosses(each.now), Heads(each.now, self.previous).heatmap)
            for each in (before, after)
        )
        return self.beside(left, right)

    def action_move(self, down: int, across: int) -> None:
        if self.found:
            layer, head = self._head(self.found)
            self.cursor = layer + down, head + across
            self.redraw()

    def action_other_score(self) -> None:
        self.previous, self.cursor = not self.previous, None
        self.redraw()

    def action_repeats(self) -> None:
        self.post_message(self.RepeatsWanted())

    def point(self, event: Picture.Pointed) -> None:
        picture, size = event.picture.renderable, event.picture.size
        if isinstance(picture, Heads):
            self.cursor = picture.heatmap.layout(*size).cell_at(*event.at) or self.cursor
            self.redraw()
        elif isinstance(picture, AlongTheRun):
            self.post_message(self.Scrubbed(round(picture.losses().x_at(event.at.x, size.width))))
