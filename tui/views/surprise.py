"""The user's text, coloured by how much each token surprised the model."""

from rich.console import RenderableType
from textual import events, on
from textual.binding import Binding

from nlplab.engine.inspect.next_token import Surprise
from nlplab.engine.inspect.protocols import Surprises
from nlplab.engine.labs.gpt.browsing import passage
from nlplab.engine.messages import N_, _
from nlplab.tui.render.prose import line_of
from nlplab.tui.render.surprise import (
    MostSurprising,
    Page,
    Scale,
    SurprisePicture,
    most_surprising,
    reading,
)
from nlplab.tui.render.theme import is_plain
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.samples import WIDE
from nlplab.tui.views.view import Box, Control, Sheet, notes
from nlplab.tui.widgets.picture import Picture, console_of


class SurpriseView(ModelView[Surprises, Surprise]):
    NAME, NEEDS, STARTER = N_("surprise"), Surprises, Surprises.starter
    BINDINGS = [
        Binding("right", "move(1)", show=False, tooltip=_("The next token")),
        Binding("left", "move(-1)", show=False, tooltip=_("The token before")),
        Binding("down", "move_lines(1)", show=False, tooltip=_("A line down")),
        Binding("up", "move_lines(-1)", show=False, tooltip=_("A line up")),
        Binding("pagedown", "move_lines(10)", show=False, tooltip=_("Ten lines down")),
        Binding("pageup", "move_lines(-10)", show=False, tooltip=_("Ten lines up")),
        Binding("n", "next_surprise", show=False, tooltip=_("The next most surprising token")),
    ]
    DEFAULT_CSS = """
    SurpriseView Picture { overflow-y: hidden; }
    SurpriseView .box.side { width: 56; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.cursor: int | None = None  # at first, on the most surprising token

    def example(self, model: Surprises) -> str:
        return passage(model.model)

    def compute(self, model: Surprises, subject: Subject) -> Surprise:
        return model.surprise(subject.text)

    def forget(self) -> None:
        self.cursor = None

    def _at(self, found: Surprise) -> int:
        if self.cursor is None:
            return next(iter(most_surprising(found)), 0)
        return max(0, min(self.cursor, len(found.parts) - 1))

    def _page(self, picture: SurprisePicture) -> Page:
        return picture.page(*self.main.size, is_plain(console_of(self.app)))

    @on(events.Resize)
    def _count_pages_again(self) -> None:
        self.call_after_refresh(self.redraw)

    def draw(self, found: Surprise) -> Sheet:
        at = self._at(found)
        picture, title = SurprisePicture(found, at), self.titled(_("Surprise"))
        page = self._page(picture)
        if self.main.size and page.of > 1:
            title += _(" · page {number} of {count}", number=page.number, count=page.of)
        boxes = [Box(picture, title, _summary(found))]
        if self.size.width >= WIDE:
            boxes.append(Box(MostSurprising(found, at), _("The most surprising")))
        above = [Scale(found.uniform_loss)]
        below = [reading(found.parts[at]), *notes(found.notes)]
        controls = [Control("n", _("next most surprising")), Control("o", _("read a file"))]
        return Sheet(boxes, above, below, controls, tall=True)

    def compare(self, before: Surprise, after: Surprise) -> RenderableType:
        left, right = (SurprisePicture(each, self.cursor) for each in (before, after))
        message = _("{before:.2f} → {after:.2f} bits a byte")
        change = message.format(before=before.bits_per_byte, after=after.bits_per_byte)
        return self.beside(left, right, change)

    def _go_to(self, at: int | None) -> None:
        if at is not None:
            self.cursor = max(0, at)
            self.redraw()

    def action_move(self, by: int) -> None:
        if self.found:
            self._go_to(self._at(self.found) + by)

    def action_move_lines(self, by: int) -> None:
        if self.found:
            at = self._at(self.found)
            lines = SurprisePicture(self.found).lines(self.main.size.width)
            number = line_of(lines, at)
            x = next((run.x for run in lines[number] if run.token == at), 0)
            line = lines[max(0, min(len(lines) - 1, number + by))]
            self._go_to(min(line, key=lambda run: abs(run.x - x)).token)

    def action_next_surprise(self) -> None:
        if self.found and (places := most_surprising(self.found)):
            at = self._at(self.found)
            self._go_to(places[(places.index(at) + 1) % len(places) if at in places else 0])

    def point(self, event: Picture.Pointed) -> None:
        picture, (x, y) = event.picture.renderable, event.at
        if isinstance(picture, SurprisePicture):
            self._go_to(self._page(picture).part_under(x, y))
        elif isinstance(picture, MostSurprising):
            self._go_to(dict(enumerate(most_surprising(picture.surprise), 1)).get(y))

    def on_mouse_scroll_down(self) -> None:
        self.action_move_lines(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move_lines(-1)


def _summary(found: Surprise) -> str:
    message = _("mean loss {loss:.2f} nats a token · {bits:.2f} bits a byte")
    return message.format(loss=found.loss, bits=found.bits_per_byte)
