"""The BERT pane: masks being filled in, attention, word senses, and what fine-tuning gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding

from nlplab.engine.data.catalogue import DataSet, OnProgress
from nlplab.engine.data.sources import Source
from nlplab.engine.data.tables import SUFFIXES
from nlplab.engine.encoders.samples import samples
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.hub import files as hub
from nlplab.engine.hub.names import HUB, published
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.inspect.protocols import (
    Generates,
)
from nlplab.engine.labs import Lab, find_lab
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model
from nlplab.tui.panes import bert_views as views
from nlplab.tui.panes.base import USER_ERRORS
from nlplab.tui.panes.bert_views import Shown, Traits
from nlplab.tui.panes.inspecting import InspectingPane
from nlplab.tui.render.text import visible
from nlplab.tui.render.translations import compared
from nlplab.tui.widgets.dialogs import Ask, Download
from nlplab.tui.widgets.picture import Picture

if TYPE_CHECKING:
    from nlplab.engine.decoding.trace import Generation

EXAMPLES = "google/bert_uncased_L-2_H-128_A-2, google-bert/bert-base-chinese, distilbert/distilgpt2"
EXCUSES = {
    "masks": "This model has no head that fills in masks. Press v for what it can show.",
    "predict": "This model has no task yet.\n\nPress t to fine-tune it on film reviews, or s to "
    "choose the task and data: classes, tags, sentence pairs or answers to questions.",
    "beam": "BERT reads, but does not write.\n\nPress j and open a model that does: "
    "distilbert/distilgpt2 or google-t5/t5-small.",
}


@dataclass(frozen=True)
class HubFiles(DataSet):
    """A model, for the dialog that shows a download."""

    def download(self, on_progress: OnProgress = lambda *_: None) -> Path:
        return hub.fetch(self.name, on_progress)


class BertPane(InspectingPane):
    TEXT = samples()["prompts"]["en"]["sentence"]
    PLACEHOLDER = "A sentence with [MASK] in it, or two with || between them"
    OPENS = "Text to pre-train on, or examples to fine-tune on"
    VIEWS = ("masks", "attention", "senses", "predict", "syntax", "beam")
    BINDINGS = [
        Binding("j", "open_hub", "Hugging Face", tooltip="Open a model from Hugging Face"),
        Binding("right,down", "browse(1)", show=False, tooltip="Next word, layer or example"),
        Binding("left,up", "browse(-1)", show=False, tooltip="Previous word, layer or example"),
        # Binding a key again hides what the pane inherited for it, so those are repeated.
        *(
            binding
            for binding in Binding.make_bindings(InspectingPane.BINDINGS)
            if binding.key in ("left", "right", "up", "down")
        ),
    ]
    DEFAULT_CSS = """
    BertPane {
        #main, #held-out { height: 1fr; }
        #main.fitted { min-height: 7; max-height: 14; }
        #held-out { overflow-y: hidden; }
        #remarks { height: 1; padding: 0 1; overflow-y: hidden; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.main, self.held_out = Picture("main"), Picture("held-out")
        self.remarks = Picture("remarks", classes=None)
        self.typed: dict[str, str] = {}  # by slot; until then, a text that suits the model
        self.places = {"masks": 1, "senses": -1, "predict": 0}  # the word, layer and example
        self.traits: Traits | None = None
        self.met: object = None  # the run or foreign model that `traits` belongs to
        self.treebank: Source | None = None

    def compose_body(self) -> ComposeResult:
        self._arrange()
        self.main.show(Text("Loading the model…", "muted"))
        yield from (self.main, self.held_out, self.heatmap, self.beam, self.remarks, self.stepper)

    @property
    def possible(self) -> bool:
        can = self.traits
        able = {"masks": can.fills, "predict": can.task, "beam": can.writes} if can else {}
        return can is not None and bool(able.get(self.view, True))

    @property
    def slot(self) -> str:
        """Which of the user's texts the prompt holds."""
        return self.view if self.view in ("senses", "predict") else "sentence"

    def _arrange(self) -> None:
        view = self.view if self.possible else ""
        self.heatmap.display = view == "attention"
        self.beam.display = self.stepper.display = view == "beam"
        self.main.display = view not in ("attention", "beam")
        self.held_out.display = view == "masks"
        self.main.set_class(view == "masks", "fitted")
        self.remarks.display = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "browse":
            return self.possible and self.view in self.places
        return super().check_action(action, parameters)

    # Training and opening.

    @property
    def lab(self) -> Lab:
        return find_lab("finetune" if self.view == "predict" else "bert")

    def usual_data(self) -> str:
        chinese = self.traits is not None and self.traits.chinese
        if self.view == "predict":
            return "waimai-10k" if chinese else "sst2"
        return "chinese-classics" if chinese else "wikitext-2"

    def set_view(self, view: str) -> None:
        self.beam.trace = None
        super().set_view(view)

    def _meet(self, model: Model, can: Traits) -> None:
        """Another run, or another model from the hub, is on show."""
        if self.traits and self.traits.task != can.task:
            self.typed.pop("predict", None)
        self.met, self.traits = model.folder or model.name, can
        self.beam.forget()
        if not self.pinned and (can.task or not (self.possible or self.view == "predict")):
            self.set_view("predict" if can.task else "masks" if can.fills else "attention")
        else:
            self.update()

    def show_model(self, model: Model) -> None:
        self.set_class(model.folder is None, "zoomed")  # it has no curves to show
        super().show_model(model)

    def open_model(self, spec: str) -> None:
        model = published(spec)
        if model is None:
            self.remove_class("zoomed")
            super().open_model(spec)
        elif hub.find(model.name):
            self.show_model(model)
        else:
            if self.model is None:
                self.begin()
            dialog = Download(HubFiles(model.name, "", "", "", 0))
            self.app.push_screen(dialog, lambda done: self.show_model(model) if done else None)

    def action_open_hub(self) -> None:
        def take(name: str) -> None:
            model = published(HUB + name.removeprefix(HUB))
            assert model is not None
            hub.find(model.name)  # a bad name keeps the dialog open
            self.call_later(self._open_reporting, model.name)

        self.app.push_screen(Ask("Hugging Face", f"A folder, or a name: {EXAMPLES}", "", take))

    def _open_reporting(self, spec: str) -> None:
        with self.reporting():
            self.open_model(spec)

    def open_path(self, path: Path) -> None:
        """Text is for pre-training and a table for fine-tuning, unless the view has its own use."""
        name = path.name.lower().removesuffix(".gz")
        if path.is_file() and name != "config.json":
            if self.view == "senses":
                self.open_text(read_text(path), str(path))
                return
            if self.view == "syntax" and ".conll" in name:
                self.treebank = Source.named(str(path))
                self.update()
                return
            if name.endswith((*SUFFIXES, ".conllu")) and not name.endswith(".txt"):
                self.set_view("predict")
        super().open_path(path)

    def open_text(self, text: str, name: str) -> None:
        if not text.strip():
            raise InputError(f"{name} holds no text.")
        if self.model is None:
            self.begin()
        self.set_text(text.strip() if self.view == "senses" else " ".join(text.split()))

    # Steering.

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.typed[self.slot] = text
            self.beam.forget()
        self.update()

    def _put_in_prompt(self, text: str) -> None:
        self.text = text
        if not self.prompt.field.has_focus:
            self.prompt.field.value = text.replace("\n", " | ")

    def action_browse(self, by: int) -> None:
        self.places[self.view] += by
        self.typed.pop("predict" if self.view == "predict" else "", None)
        self.update()

    @on(Picture.Pointed, "#main")
    def click_picture(self, event: Picture.Pointed) -> None:
        if not event.dragging and self.check_action("browse", ()):
            self.action_browse(1 if event.at.x >= self.main.size.width // 3 else -1)

    def on_resize(self, event: events.Resize) -> None:
        self.update()

    # Computing.

    def _work(self, model: Model, other: Model | None = None) -> Callable[[], Shown]:
        """The view of `model`, on what the prompt holds now."""
        assert self.traits is not None
        view, text, place = self.view, self.text, self.places.get(self.view, 0)
        if view == "masks":
            top = max(3, min(10, self.body.size.height // 2 - 5))  # what fits in its box
            return partial(views.masks_view, model, text, place, top, other)
        if view == "senses":
            return partial(views.senses_view, model, text, place)
        if view == "syntax":
            source = self.treebank or views.usual_treebank(self.traits.chinese)
            return partial(views.syntax_view, model, source)
        current, task, typed = self.model or model, self.traits.task or "", self.typed.get(view, "")
        return lambda: views.predict_view(
            model, task, *views.choose_example(current, task, typed, place), other
        )

    def redraw(self) -> None:
        if (model := self.model) is None:
            return
        if self.traits is None or self.met != (model.folder or model.name):
            self.compute(partial(views.traits, model), partial(self._meet, model), "", self._failed)
            return
        if not self.traits.task:  # `t` in the predict view fine-tunes what is on show
            self.chosen["finetune"]["base"] = model.name if model.is_starter else _spec(model)
        usual = self.traits.prompts
        if self.slot != "predict" or self.slot in self.typed:
            self._put_in_prompt(self.typed.get(self.slot) or usual[self.slot])
        self._arrange()
        self.refresh_bindings()
        view, text = self.view, self.text
        caption = f"{model.name} at step {model.step:,}" if model.folder else model.name
        if not self.possible:
            self.main.show(Text(EXCUSES[view], "muted"), caption)
        elif view == "beam":
            self.beam.show(partial(_generation, model, text), caption)
        elif view == "attention":
            work = partial(views.attention, model, text)
            self.compute(work, partial(self._take_attention, caption), failed=self._failed)
        else:
            self.compute(self._work(model), partial(self._take, view, caption), "", self._failed)
        if self.held_out.display:
            self.compute(partial(views.held_out_view, model), self._take_held_out, "held out")

    def _failed(self, error: Exception) -> None:
        """The picture of the text before must not stay, as if it were this one's."""
        if not isinstance(error, USER_ERRORS):
            raise error
        self.heatmap.display = self.beam.display = self.stepper.display = False
        self.main.display = True
        self.main.show(Text(visible(str(error)), "warm"))

    def _take(self, view: str, caption: str, shown: Shown) -> None:
        if view == self.view:
            self.main.show(shown.picture, f"{shown.title} · {caption}", shown.subtitle)
            if shown.text is not None and view not in self.typed:
                self._put_in_prompt(shown.text)
            self._remark(shown.notes)

    def _take_held_out(self, shown: Shown) -> None:
        self.held_out.show(shown.picture, shown.title, shown.subtitle)

    def _take_attention(self, caption: str, found: Attention) -> None:
        if self.view == "attention":
            self.heatmap.show(found, caption)
            self._remark([f"→ {found.output}"] * bool(found.output) + found.notes)

    def _remark(self, notes: list[str]) -> None:
        text = Text(visible(" ".join(notes)), "warm")
        self.remarks.display = bool(notes)
        self.remarks.styles.height = min(3, text.cell_len // max(1, self.size.width - 10) + 1)
        self.remarks.show(text)

    def compare(self, pinned: Model, current: Model) -> Callable[[], RenderableType]:
        view, text, heatmap = self.view, self.text, self.heatmap
        place = heatmap.kind, heatmap.layer_number, heatmap.head
        plain = view in ("attention", "beam") or not self.possible
        works = [] if plain else [self._work(pinned, current), self._work(current, pinned)]

        def work() -> RenderableType:
            can = [views.traits(model) for model in (pinned, current)]
            unlike = view == "predict" and can[0].task != can[1].task
            if plain or unlike or (view == "masks" and not all(each.fills for each in can)):
                before, after = (views.attention(model, text) for model in (pinned, current))
                return compared(pinned.label, before, current.label, after, *place)
            return views.side_by_side(view, (pinned, current), [each() for each in works])

        return work


def _spec(model: Model) -> str:
    return f"{model.folder}@{model.step}" if model.folder else model.name


def _generation(model: Model, text: str) -> "Generation":

    return open_model(model, Generates).generation(text)
