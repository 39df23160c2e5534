"""The Translate pane's teaching views. Each computes in the background and draws itself."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypeVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from nlplab.engine.data.subwords import MergeStep
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.inspect.protocols import (
    Walks,
)
from nlplab.engine.inspect.results import Walk
from nlplab.engine.labs.translator.answers import OpenTranslator
from nlplab.engine.labs.translator.lessons import Position, Sample
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model
from nlplab.tui.render.attention import head_heatmap, head_title
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.lessons import (
    EXPLAINS_FROM,
    LIST_WIDTH,
    PairPicture,
    SamplesPicture,
    WalkPicture,
)
from nlplab.tui.render.merges import MergesPicture
from nlplab.tui.widgets.bar import Bar
from nlplab.tui.widgets.dialogs import Ask
from nlplab.tui.widgets.heatmap_view import control
from nlplab.tui.widgets.picture import Picture

if TYPE_CHECKING:
    from nlplab.tui.panes.base import Pane

T = TypeVar("T")


class Lesson(Vertical):
    STEPS: ClassVar[bool] = False  # whether it uses the pane's stepper
    DEFAULT_CSS = "Lesson Picture, Lesson Horizontal { height: 1fr; }"

    def __init__(self, pane: "Pane") -> None:
        super().__init__()
        self.pane, self.picture, self.controls = pane, Picture(), Bar()
        self.model: Model | None = None
        self.text = self.caption = ""

    def compose(self) -> ComposeResult:
        yield from (self.picture, self.controls)

    def show(self, model: Model, text: str, caption: str) -> None:
        self.model, self.text, self.caption = model, text, caption
        self.ask(model)

    def again(self) -> None:
        if self.model:
            self.ask(self.model)

    def compute(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        self.pane.compute(work, lambda found: done(found) if self.display else None)

    def ask(self, model: Model) -> None:
        raise NotImplementedError


class SamplesView(Lesson):
    DEFAULT_CSS = "SamplesView Picture { width: 1fr; overflow-y: hidden; }"

    def __init__(self, pane: "Pane") -> None:
        super().__init__(pane)
        self.attention = Picture()
        self.selected, self.samples = 0, list[Sample]()

    def compose(self) -> ComposeResult:
        yield Horizontal(self.picture, self.attention)

    def ask(self, model: Model) -> None:
        selected = self.selected

        def work() -> tuple[list[Sample], Attention]:

            opened = open_model(model, OpenTranslator)
            found = opened.samples()
            return found, opened.attention(found[selected % len(found)].source)

        self.compute(work, self._take)

    def _take(self, found: tuple[list[Sample], Attention]) -> None:
        self.samples, maps = found[0], found[1].maps
        self.attention.display = bool(maps)
        if maps:
            last = len(maps[0].weights) - 1
            self.attention.show(head_heatmap(maps[0], last, None), head_title(maps[0], last, None))
        self.draw()

    def draw(self) -> None:
        self.selected %= len(self.samples)
        picture = SamplesPicture(self.samples, self.selected)
        self.picture.show(picture, self.caption, "↑↓ · → output, = reference")

    def move(self, by: int) -> None:
        if self.samples:
            self.selected += by
            self.draw()
            self.again()

    @on(Picture.Pointed)
    def point(self, event: Picture.Pointed) -> None:
        if isinstance(picture := event.picture.renderable, SamplesPicture):
            shown, lines = picture.shown(self.picture.size.height)
            if event.at.y // lines < len(shown):
                self.move(shown[event.at.y // lines] - self.selected)

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)


class BlockView(Lesson):
    STEPS = True

    def __init__(self, pane: "Pane") -> None:
        super().__init__(pane)
        self.stack, self.layer_number, self.head, self.token = "decoder", 0, 0, 2
        self.walk: Walk | None = None
        self.position = 0

    def ask(self, model: Model) -> None:
        text, place = self.text, (self.stack, self.layer_number, self.head, self.token)

        def work() -> Walk:

            return open_model(model, Walks).walk(text, *place)

        self.compute(work, self._take)

    def _take(self, walk: Walk) -> None:
        self.walk = walk
        self.pane.stepper.load(len(walk.stages) - 1, self.position, speed=0.5, unit="stage")
        self.draw()

    def draw(self) -> None:
        if (walk := self.walk) is None:
            return
        self.position = min(self.pane.stepper.position, len(walk.stages) - 1)
        token = fit(walk.tokens[walk.token], 14)
        title = f"{token} in {self.stack} block {walk.layer + 1} · {self.caption}"
        narrow = self.picture.size.width <= EXPLAINS_FROM
        explanation = Text(walk.stages[self.position].explanation * narrow, "text")
        self.picture.show(WalkPicture(walk, self.position), title, explanation)
        place = f"token {walk.token + 1}/{len(walk.tokens)} {token}"
        self.controls.show(
            [
                control("↑↓", place, partial(self.move, 1)),
                control("n", self.stack, self.next_kind),
                control("y", f"layer {walk.layer + 1}/{walk.layers}", self.next_layer),
                control("h", f"head {walk.head + 1}/{walk.heads}", self.next_head),
            ]
        )

    def move(self, by: int) -> None:
        self.token += by
        self.again()

    def next_kind(self) -> None:
        self.stack = "encoder" if self.stack == "decoder" else "decoder"
        self.again()

    def next_layer(self) -> None:
        self.layer_number += 1
        self.again()

    def next_head(self) -> None:
        self.head += 1
        self.again()

    @on(Picture.Pointed)
    def point(self, event: Picture.Pointed) -> None:
        if isinstance(picture := self.picture.renderable, WalkPicture) and not event.dragging:
            shown = picture.stages_shown(self.picture.size.height)
            if event.at.x < LIST_WIDTH and event.at.y < len(shown):
                self.pane.stepper.seek(shown[event.at.y])


class PairView(Lesson):
    def __init__(self, pane: "Pane") -> None:
        super().__init__(pane)
        self.number = 0
        self.own: Pair | None = None

    def ask(self, model: Model) -> None:
        number, own = self.number, self.own if self.own and self.own.source == self.text else None

        def work() -> list[Position]:
            from nlplab.engine.labs.translator.samples import example_pairs

            pairs = example_pairs(model, "train")
            return open_model(model, OpenTranslator).training_pair(
                own or pairs[number % len(pairs)]
            )

        self.compute(work, self._take)

    def _take(self, positions: list[Position]) -> None:
        losses = [each.loss for each in positions if each.loss is not None]
        mean = f"mean loss {sum(losses) / len(losses):.2f} over {len(losses)} positions"
        self.picture.show(PairPicture(positions), f"A pair in training · {self.caption}", mean)
        self.controls.show(
            [
                control("↑↓", "another pair", partial(self.move, 1)),
                control("r", "your sentence, with your translation", self.ask_reference),
            ]
        )

    def move(self, by: int) -> None:
        self.number, self.own = self.number + by, None
        self.again()

    def ask_reference(self) -> None:
        def take(text: str) -> None:
            self.own = Pair(self.text, text.strip()) if text.strip() else None
            self.again()

        self.app.push_screen(Ask("Reference", "Your translation of the sentence:", "", take))


class MergesView(Lesson):
    STEPS = True

    def __init__(self, pane: "Pane") -> None:
        super().__init__(pane)
        self.translated = False  # show the translation's pieces
        self.steps: list[MergeStep] = []
        self.side = ""

    def ask(self, model: Model) -> None:
        text, translated = self.text, self.translated

        def work() -> tuple[str, list[MergeStep]]:

            opened = open_model(model, OpenTranslator)
            shown = opened.observe(text).output if translated else text
            side = "target" if translated else opened.side_for(text)
            return side, opened.merge_steps(shown, side)

        self.compute(work, self._take)

    def _take(self, found: tuple[str, list[MergeStep]]) -> None:
        self.side, self.steps = found
        self.pane.stepper.load(len(self.steps) - 1, speed=2, unit="merge")
        self.draw()

    def draw(self) -> None:
        if self.steps:
            position = min(self.pane.stepper.position, len(self.steps) - 1)
            count = f"{len(self.steps[position].pieces)} pieces · ▁ is a space"
            title = f"Subwords of the {self.side} language · {self.caption}"
            self.picture.show(MergesPicture(self.steps, position), title, count)
            other = "your sentence" if self.translated else "its translation"
            self.controls.show([control("n", other, self.next_kind)])

    def next_kind(self) -> None:
        self.translated = not self.translated
        self.again()
