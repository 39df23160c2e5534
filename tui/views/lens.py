"""The logit lens: a prediction forming, layer by layer."""

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding

from nlplab.engine.inspect.next_token import Lens
from nlplab.engine.inspect.protocols import HasLens
from nlplab.engine.messages import N_, _
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.heatmap import Cell
from nlplab.tui.render.lens import MAX_LABEL, Forming, Legend, LensPicture, layer_name
from nlplab.tui.render.text import percent
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.samples import WIDE
from nlplab.tui.views.view import Box, Sheet, lead, notes
from nlplab.tui.widgets.picture import Picture


class LensView(ModelView[HasLens, Lens]):
    NAME, NEEDS, STARTER = N_("lens"), HasLens, HasLens.starter
    BINDINGS = [
        Binding("right", "move(0, 1)", show=False, tooltip=_("The next token")),
        Binding("left", "move(0, -1)", show=False, tooltip=_("The token before")),
        Binding("down", "move(1, 0)", show=False, tooltip=_("The next layer")),
        Binding("up", "move(-1, 0)", show=False, tooltip=_("The layer before")),
        Binding("full_stop", "move(0, 10)", show=False, tooltip=_("Ten tokens on")),
        Binding("comma", "move(0, -10)", show=False, tooltip=_("Ten tokens back")),
    ]
    DEFAULT_CSS = """
    LensView Picture { overflow-y: hidden; }
    LensView .box.side { width: 48; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.cursor: Cell | None = None  # at first, on the last layer after the last token

    def compute(self, model: HasLens, subject: Subject) -> Lens:
        return model.lens(subject.text)

    def forget(self) -> None:
        self.cursor = None

    def _cell(self, found: Lens) -> Cell:
        last_layer, last_token = len(found.layers) - 1, len(found.tokens) - 1
        layer, token = self.cursor or (last_layer, last_token)
        return max(0, min(layer, last_layer)), max(0, min(token, last_token))

    def draw(self, found: Lens) -> Sheet:
        layer, at = cell = self._cell(found)
        guesses = [each[at] for each in found.layers]
        guess, final = guesses[layer], fit(guesses[-1].label, MAX_LABEL)
        reading = Text.assemble(
            (_("{layer}: ", layer=layer_name(layer)), "text"),
            (f"{fit(guess.label, MAX_LABEL)} {percent(guess.probability)}", "gold.bold"),
        )
        if guess.final_rank > 1:
            reading.append(
                _(" · {final} is its choice no. {rank:,}", final=final, rank=guess.final_rank),
                "text",
            )
        boxes = [Box(LensPicture(found, cell), self.titled(_("Logit lens")), reading)]
        if self.size.width >= WIDE:
            after = fit(found.tokens[at], MAX_LABEL)
            title = _("How {final} comes after {after}", final=final, after=after)
            boxes.append(Box(Forming(guesses, layer), title))
        above = [lead(_("What it would predict after each token, if it stopped at each layer."))]
        return Sheet(boxes, above, [Legend(), *notes(found.notes)], tall=True)

    def compare(self, before: Lens, after: Lens) -> RenderableType:
        left, right = (LensPicture(each, self._cell(each)) for each in (before, after))
        return self.beside(left, right)

    def action_move(self, down: int, across: int) -> None:
        if self.found:
            layer, token = self._cell(self.found)
            self.cursor = layer + down, token + across
            self.redraw()

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(picture := event.picture.renderable, LensPicture):
            self.cursor = picture.cell_at(*event.at, *event.picture.size) or self.cursor
            self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(0, 1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(0, -1)
