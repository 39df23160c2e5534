"""One token's way through one Transformer block, an operation at a time."""

from typing import NamedTuple

from rich.text import Text
from textual.binding import Binding

from nlplab.engine.inspect.protocols import Walks
from nlplab.engine.inspect.results import Walk
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.walk import EXPLAINS_FROM, LIST_WIDTH, WalkPicture
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet, browse_keys, notes
from nlplab.tui.widgets.picture import Picture


class Walked(NamedTuple):
    walk: Walk
    stack: str
    stacks: int  # how many the model has


class BlockView(ModelView[Walks, Walked]):
    NAME, NEEDS, STARTER = N_("block"), Walks, Walks.starter
    UNIT, SPEED = pgettext("unit", "stage"), 0.5
    BINDINGS = [
        *browse_keys(_("Next token"), _("Previous token")),
        Binding("y", "next_layer", show=False, tooltip=_("Next layer")),
        Binding("h", "next_head", show=False, tooltip=_("Next head")),
        Binding("n", "next_stack", show=False, tooltip=_("The encoder or the decoder")),
    ]

    stack, layer_number, head, token = 0, 0, 0, 2  # they all go round

    def compute(self, model: Walks, subject: Subject) -> Walked:
        stack = model.stacks[self.stack % len(model.stacks)]
        walk = model.walk(subject.text, stack, self.layer_number, self.head, self.token)
        return Walked(walk, stack, len(model.stacks))

    def steps(self, found: Walked) -> int:
        return len(found.walk.stages) - 1

    def first_moment(self, found: Walked) -> int:
        return 0

    def draw(self, found: Walked) -> Sheet:
        walk, stack, stacks = found
        position = min(self.stepper.position, len(walk.stages) - 1)
        token = fit(walk.tokens[walk.token], 14)
        message = _("{token} in {stack} block {number} · {caption}")
        title = message.format(
            token=token, stack=_(stack), number=walk.layer + 1, caption=self.caption
        )
        narrow = self.main.size.width <= EXPLAINS_FROM
        explanation = Text(walk.stages[position].explanation if narrow else "", "text")
        place = _("token {number}/{count}", number=walk.token + 1, count=len(walk.tokens))
        controls = [
            Control("down", f"{place} {token}"),
            Control("y", _("layer {number}/{count}", number=walk.layer + 1, count=walk.layers)),
            Control("h", _("head {number}/{count}", number=walk.head + 1, count=walk.heads)),
        ]
        if stacks > 1:
            controls.append(Control("n", _(stack)))
        box = Box(WalkPicture(walk, position), title, explanation)
        return Sheet([box], notes(walk.notes), controls=controls, steps=True, tall=True)

    def action_browse(self, by: int) -> None:
        self.token += by
        self.recompute()

    def action_next_layer(self) -> None:
        self.layer_number += 1
        self.recompute()

    def action_next_head(self) -> None:
        self.head += 1
        self.recompute()

    def action_next_stack(self) -> None:
        self.stack += 1
        self.recompute()

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(picture := event.picture.renderable, WalkPicture) and not event.dragging:
            shown = picture.stages_shown(self.main.size.height)
            if event.at.x < LIST_WIDTH and event.at.y < len(shown):
                self.stepper.seek(shown[event.at.y])
