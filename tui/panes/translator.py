"""The Translate pane: attention, beam search and the model's arithmetic, on the user's sentence."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.inspect.protocols import (
    Generates,
    SwitchesHeads,
)
from nlplab.engine.labs.translator.answers import OpenTranslator
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model
from nlplab.tui.panes.inspecting import InspectingPane
from nlplab.tui.render.lessons import changed_words
from nlplab.tui.render.text import visible
from nlplab.tui.render.translations import compared
from nlplab.tui.widgets.lesson_views import BlockView, Lesson, MergesView, PairView, SamplesView
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.stepper import Stepper

Head = tuple[str, int, int]
MAPS = ("attention", "positions", "gates")  # the views that the heatmap serves
STARTER_FOR = {"gates": "translator-zh-en-lstm"}
STARTER_FOR |= dict.fromkeys(("block", "positions"), "translator-zh-en")
ROOMY = 28  # lines; with fewer, a finished run's curve makes way for the tall views


class TranslatorPane(InspectingPane):
    TEXT = "我昨天在图书馆看到了你的朋友。"
    PLACEHOLDER = "A sentence in the model's source language"
    OPENS = "Sentence pairs to train on, or a text to translate"
    VIEWS = ("attention", "beam", "samples", "block", "pair", "subwords", "positions", "gates")
    BINDINGS = [
        Binding("j", "line(1)", "next line", tooltip="Next line of the file"),
        Binding("ctrl+k", "line(-1)", show=False, tooltip="Previous line of the file"),
    ]
    DEFAULT_CSS = """
    TranslatorPane #output { height: 1; padding: 0 1; overflow-y: hidden; }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.output = Picture("output", classes=None)
        self.lessons: dict[str, Lesson] = {
            "samples": SamplesView(self),
            "block": BlockView(self),
            "pair": PairView(self),
            "subwords": MergesView(self),
        }
        self.off: frozenset[Head] = frozenset()
        self.lines = [self.TEXT]
        self.line = 0
        self.typed = False  # until then, the sentence is one that suits the model
        self.folder: Path | None = None  # of the model that was drawn last
        self.arch = ""

    def compose_body(self) -> ComposeResult:
        self._arrange()
        yield from (self.output, self.heatmap, self.beam, *self.lessons.values(), self.stepper)

    def _arrange(self, possible: bool = True) -> None:
        lesson = self.lessons.get(self.view) if possible else None
        self.heatmap.display = possible and self.view in MAPS
        self.beam.display = possible and self.view == "beam"
        self.output.display = not possible or self.view in MAPS
        self.stepper.display = self.beam.display or bool(lesson and lesson.STEPS)
        for each in self.lessons.values():
            each.display = each is lesson
        self.other_view = lesson
        self.heatmap.switch = self.switch_head if self.view == "attention" else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return len(self.lines) > 1 if action == "line" else super().check_action(action, parameters)

    # Choosing a sentence.

    def set_text(self, text: str) -> None:
        self.typed = True
        self.beam.forget()
        super().set_text(text)

    def open_text(self, text: str, name: str) -> None:
        lines = [stripped for line in text.split("\n") if (stripped := line.strip())]
        if not lines:
            raise InputError(f"{name} holds no text.")
        if self.model is None:
            self.begin()
        self.lines, self.line = lines, 0
        self.action_line(0)

    def open_path(self, path: Path) -> None:
        """A table or a folder is for training. Other text is for translating."""
        name = path.name.lower().removesuffix(".gz")
        if path.is_file() and not name.endswith((".csv", ".tsv", ".json", ".jsonl")):
            first = (text := read_text(path))[:5000].strip().split("\n")
            if sum("\t" in line.strip() for line in first) * 2 <= len(first):
                self.open_text(text, str(path))
                return
        super().open_path(path)

    def action_line(self, by: int) -> None:
        self.line = (self.line + by) % len(self.lines)
        self.set_text(self.lines[self.line])
        self.refresh_bindings()

    def switch_head(self, kind: str, layer: int, head: int) -> None:
        self.off ^= {(kind, layer, head)}
        self.redraw()

    # Computing.

    def set_view(self, view: str) -> None:
        if view != self.view:
            self.heatmap.kind, self.heatmap.overview = 0, False
            self.beam.trace = None
        followed = self.panel.followed
        if self.size.height < ROOMY and not (followed and followed.status.state.alive):
            self.panel.display = view in ("attention", "samples")
        super().set_view(view)
        if (
            self.model
            and self.model.is_starter
            and STARTER_FOR.get(view, self.model.name) != self.model.name
        ):
            with self.reporting():
                self.open_model(STARTER_FOR[view])

    def redraw(self) -> None:
        if (model := self.model) is None:
            return
        if model.folder != self.folder:
            self._meet(model)
            return
        excuse = self._excuse()
        self._arrange(possible=not excuse)
        self.refresh_bindings()
        text, off, view = self.text, self.off, self.view
        caption = f"{model.name} at step {model.step:,}"
        if excuse:
            self.output.show(Text(excuse, "muted"))
        elif view == "beam":
            self.beam.show(lambda: open_model(model, Generates).generation(text, off), caption)
        elif view in MAPS:
            self.compute(partial(_maps, view, model, text, off), partial(self._take, view, caption))
        else:
            self.lessons[view].show(model, text, caption)

    def _meet(self, model: Model) -> None:
        """Another run has other heads and pieces, and may read another language."""

        def work() -> tuple[str, str]:
            from nlplab.engine.labs.translator.samples import example_pairs

            try:
                text = self.TEXT if model.is_starter else example_pairs(model, "dev")[:3][-1].source
            except InputError:  # its data has gone
                text = self.text
            return model.settings(TranslatorSettings).arch, text

        def done(found: tuple[str, str]) -> None:
            self.folder, self.arch, self.off = model.folder, found[0], frozenset()
            self.beam.forget()
            if not self.typed and not self.prompt.field.has_focus:
                self.text = self.prompt.field.value = found[1]
            self.update()

        if self.folder is None:
            self.output.show(Text("Loading the model…", "muted"))
        self.compute(work, done)

    def _excuse(self) -> str:
        """Why this model has nothing for this view."""
        lstm = self.arch.startswith("lstm")
        if lstm and self.view in ("block", "positions"):
            return "An LSTM reads in order, with no blocks and no positions. See its gates instead."
        if not lstm and self.view == "gates":
            return "Only an LSTM has gates. Press o and open translator-zh-en-lstm."
        if self.arch == "nat" and self.view == "beam":
            return "This model writes all its tokens at once, so it has no beam search."
        return ""

    def _take(self, view: str, caption: str, found: tuple[Attention, str]) -> None:
        if view != self.view:
            return
        attention, usual = found
        lines = [Text.assemble(("→ ", "muted"), changed_words(usual, attention.output))]
        if self.off and view == "attention":
            same = "the same" if usual == attention.output else visible(usual)
            lines.append(Text(f"every head on: {same}", "muted"))
        lines += [Text(visible(note), "warm") for note in attention.notes]
        room = max(1, self.size.width - 2)
        self.output.styles.height = min(4, sum(-(-line.cell_len // room) for line in lines))
        self.output.show(Text("\n").join(lines))
        self.heatmap.show(attention, caption)

    def compare(self, pinned: Model, current: Model) -> Callable[[], RenderableType]:
        text, view = self.text, self.heatmap
        place = view.kind if self.view == "attention" else 0, view.layer_number, view.head

        def work() -> RenderableType:
            before, after = (
                open_model(model, SwitchesHeads).attention(text) for model in (pinned, current)
            )
            return compared(pinned.label, before, current.label, after, *place)

        return work

    @on(Stepper.Moved)
    def step_lesson(self) -> None:
        if isinstance(self.other_view, BlockView | MergesView):
            self.other_view.draw()


def _maps(view: str, model: Model, text: str, off: frozenset[Head]) -> tuple[Attention, str]:
    """The pictures, and the translation with every head on."""
    opened = open_model(model, OpenTranslator)
    usual = {"gates": opened.gates, "positions": opened.positions}.get(view, opened.attention)(text)
    shown = (
        open_model(model, SwitchesHeads).attention(text, None, off)
        if off and view == "attention"
        else usual
    )
    return shown, usual.output
