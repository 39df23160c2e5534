"""The GPT pane: what it writes, how each token is drawn, and how a prediction forms."""

from pathlib import Path

from textual import on
from textual.binding import Binding

from nlplab.engine.data.sources import DEMO
from nlplab.engine.files import read_text
from nlplab.engine.messages import _
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.panes.opening import PUBLISHED_KEY
from nlplab.tui.render.text import BREAKS
from nlplab.tui.views.attention import AttentionView
from nlplab.tui.views.beam import BeamView
from nlplab.tui.views.block import BlockView
from nlplab.tui.views.induction import InductionView
from nlplab.tui.views.lens import LensView
from nlplab.tui.views.samples import SamplesView
from nlplab.tui.views.sampling import SamplingView
from nlplab.tui.views.subwords import SubwordsView
from nlplab.tui.views.surprise import SurpriseView

REPEATS = {"data": DEMO, "demo": "repeats", "steps": "600"}


class GptPane(LabPane):
    VIEWS = (
        *(SamplesView, SamplingView, SurpriseView, LensView, InductionView),
        *(AttentionView, BeamView, BlockView, SubwordsView),
    )
    PLACEHOLDER = _("A text for it to continue. ctrl+n breaks a line")
    OPENS = _("Any text to train on, or to read in the surprise view")
    CHINESE_DATA = "luxun"
    PUBLISHED = "distilbert/distilgpt2, openai-community/gpt2, HuggingFaceTB/SmolLM2-135M-Instruct"
    BINDINGS = [
        PUBLISHED_KEY,
        Binding("ctrl+n", "break_line", show=False, tooltip=_("Put a line break in your text")),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.prompt.field.keeps_lines = True

    def take_text(self, text: str, name: str) -> None:
        self.set_text(text.removesuffix("\n"))

    def open_file(self, path: Path, encoding: str) -> None:
        if path.is_file() and isinstance(self.view, SurpriseView):
            self.open_text(read_text(path, encoding), str(path))
        else:
            self.train_on(path, encoding)

    def action_break_line(self) -> None:
        field = self.prompt.field
        if self.screen.focused is field:
            field.insert_text_at_cursor(BREAKS["\n"])
        elif self.prompt.display:
            self.set_text(field.exact + "\n")

    @on(InductionView.Scrubbed)
    def _scrubbed(self, event: InductionView.Scrubbed) -> None:
        self.timeline.go_to(event.step)

    @on(InductionView.RepeatsWanted)
    def _train_on_repeats(self) -> None:
        """`t` still trains on what the user chose."""
        chosen = self.training.values
        self.training.try_to_start(REPEATS)
        self.training.values = chosen
