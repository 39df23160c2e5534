"""How much an LSTM's cell still holds of a token, as it reads the ones after it."""

from textual.binding import Binding

from nlplab.engine.inspect.memory import Memory
from nlplab.engine.inspect.protocols import HasGates
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.memory import LABEL, MemoryPicture
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet, browse_keys, notes


class MemoryView(ModelView[HasGates, Memory]):
    NAME, NEEDS, STARTER = N_("cell"), HasGates, HasGates.starter
    UNIT = pgettext("unit", "token")
    BINDINGS = [
        *browse_keys(_("Next token"), _("Previous token")),
        Binding("n", "next_stack", show=False, tooltip=_("The encoder or the decoder")),
    ]
    DEFAULT_CSS = "MemoryView Picture { overflow-y: hidden; }"

    stack, token = 0, 0  # both go round

    def compute(self, model: HasGates, subject: Subject) -> Memory:
        memories = model.memories(subject.text)
        return memories[self.stack % len(memories)]

    def forget(self) -> None:
        self.token = 0

    def steps(self, found: Memory) -> int:
        return len(found.tokens) - 1 - self.token % len(found.tokens)

    def draw(self, found: Memory) -> Sheet:
        token = self.token % len(found.tokens)
        name = fit(found.tokens[token], LABEL)
        picture = MemoryPicture(found, token, min(self.stepper.position, self.steps(found)))
        title = _("What the cell keeps of {token}", token=name)
        box = Box(
            picture, f"{title} · {self.caption}", _("what it wrote × every forget gate since")
        )
        place = _("token {n}/{count} {token}", n=token + 1, count=len(found.tokens), token=name)
        controls = [Control("down", place), Control("n", _(found.stack))]
        return Sheet([box], notes(found.notes), controls=controls, steps=True, tall=True)

    def action_browse(self, by: int) -> None:
        if self.found:
            self.token += by
            self.stepper.load(self.steps(self.found))
            self.redraw()

    def action_next_stack(self) -> None:
        self.stack, self.token = self.stack + 1, 0
        self.recompute(afresh=True)
