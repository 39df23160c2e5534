"""A translator on its own data: dev sentences, and one pair as training sees it."""

from typing import NamedTuple

from textual.binding import Binding

from nlplab.engine.decoding.results import Search
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.labs.translator.answers import OpenTranslator
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.results import Position, SampleTranslation
from nlplab.engine.messages import N_, _
from nlplab.tui.render.attention import head_heatmap, head_title
from nlplab.tui.render.translations import PairPicture, SamplesPicture
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet, browse_keys
from nlplab.tui.widgets.dialogs import Ask
from nlplab.tui.widgets.picture import Picture


class SamplesShown(NamedTuple):
    samples: list[SampleTranslation]
    selected: int
    attention: Attention  # of the selected one


class TranslationsView(ModelView[OpenTranslator, SamplesShown]):
    NAME, NEEDS, TAKES_TEXT = N_("samples"), OpenTranslator, False
    BINDINGS = browse_keys(_("Next sentence"), _("Previous sentence"), _("next"))
    DEFAULT_CSS = "TranslationsView Picture { overflow-y: hidden; }"

    selected = 0

    def compute(self, model: OpenTranslator, subject: Subject) -> SamplesShown:
        samples = model.samples()
        selected = self.selected % len(samples)
        return SamplesShown(samples, selected, model.attention(samples[selected].source))

    def draw(self, found: SamplesShown) -> Sheet:
        picture = SamplesPicture(found.samples, found.selected)
        boxes = [Box(picture, self.caption, _("→ output, = reference"))]
        for shown in found.attention.maps[:1]:
            last = len(shown.weights) - 1
            boxes.append(Box(head_heatmap(shown, last, None), head_title(shown, last, None)))
        return Sheet(boxes)

    def action_browse(self, by: int) -> None:
        self.selected += by
        self.recompute()

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(picture := event.picture.renderable, SamplesPicture):
            shown, lines = picture.shown(self.main.size.height)
            if event.at.y // lines < len(shown):
                self.action_browse(shown[event.at.y // lines] - self.selected)

    def on_mouse_scroll_down(self) -> None:
        self.action_browse(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_browse(-1)


class PairView(ModelView[OpenTranslator, list[Position]]):
    NAME, NEEDS = N_("pair"), OpenTranslator
    BINDINGS = [
        *browse_keys(_("Next pair"), _("Previous pair")),
        Binding("r", "ask_reference", show=False, tooltip=_("Type your own translation")),
    ]

    number, reference = 0, ""

    def compute(self, model: OpenTranslator, subject: Subject) -> list[Position]:
        if self.reference:
            return model.training_pair(Pair(subject.text, self.reference))
        if self.subject and self.subject.text and not self.number:  # typed, with no translation
            own = model.translate([subject.text], Search())[0][0].translation
            return model.training_pair(Pair(subject.text, own))
        pairs = model.example_pairs("train")
        return model.training_pair(pairs[self.number % len(pairs)])

    def forget(self) -> None:
        self.number, self.reference = 0, ""

    def draw(self, found: list[Position]) -> Sheet:
        losses = [each.loss for each in found if each.loss is not None]
        mean = _("loss = −ln p of the target · mean loss {loss:.2f} over {count} positions")
        mean = mean.format(loss=sum(losses) / len(losses), count=len(losses))
        box = Box(PairPicture(found), self.titled(_("Teacher forcing on one pair")), mean)
        own = Control("r", _("your sentence, with your translation"))
        return Sheet([box], controls=[Control("down", _("another pair")), own], tall=True)

    def action_browse(self, by: int) -> None:
        self.number, self.reference = self.number + by, ""
        self.recompute()

    def action_ask_reference(self) -> None:
        def take(text: str) -> None:
            self.reference = text
            self.recompute()

        self.app.push_screen(Ask(_("Reference"), _("Your translation of the sentence:"), "", take))
