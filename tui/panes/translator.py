"""The Translate pane: attention, beam search and the model's arithmetic, on the user's sentence."""

from pathlib import Path

from textual.binding import Binding

from nlplab.engine.files import read_text
from nlplab.engine.labs.translator.pairs import looks_like_pairs
from nlplab.engine.messages import _
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.views.attention import AttentionView, GatesView, PositionsView
from nlplab.tui.views.beam import BeamView
from nlplab.tui.views.block import BlockView
from nlplab.tui.views.memory import MemoryView
from nlplab.tui.views.subwords import SubwordsView
from nlplab.tui.views.translator import PairView, TranslationsView

TABLES = (".csv", ".tsv", ".json", ".jsonl")


class TranslatorPane(LabPane):
    VIEWS = (
        *(AttentionView, BeamView, TranslationsView, BlockView),
        *(PairView, SubwordsView, PositionsView, GatesView, MemoryView),
    )
    PLACEHOLDER = _("A sentence to translate")
    OPENS = _("Sentence pairs to train on, or a text to translate")
    BINDINGS = [
        Binding("j", "line(1)", _("next line"), tooltip=_("Next line of the file")),
        Binding("ctrl+k", "line(-1)", show=False, tooltip=_("Previous line of the file")),
    ]

    def take_text(self, text: str, name: str) -> None:
        self.set_lines([stripped for line in text.split("\n") if (stripped := line.strip())])

    def open_file(self, path: Path, encoding: str) -> None:
        """A table or a folder is for training. Other text is for translating."""
        if path.is_file() and not path.name.lower().removesuffix(".gz").endswith(TABLES):
            text = read_text(path, encoding)
            if not looks_like_pairs(text):
                self.open_text(text, str(path))
                return
        self.train_on(path, encoding)
