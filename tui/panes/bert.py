"""The BERT pane: masks being filled in, attention, word senses and syntax."""

from pathlib import Path

from textual.binding import Binding

from nlplab.engine.data.sources import Source
from nlplab.engine.data.tables import SUFFIXES
from nlplab.engine.files import read_text
from nlplab.engine.messages import _
from nlplab.tui.panes.finetune import FinetunePane
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.panes.opening import PUBLISHED_KEY
from nlplab.tui.views.attention import AttentionView
from nlplab.tui.views.beam import BeamView
from nlplab.tui.views.block import BlockView
from nlplab.tui.views.encoder import MasksView, SensesView, SyntaxView
from nlplab.tui.views.finetune import PredictView
from nlplab.tui.views.subwords import SubwordsView


class BertPane(LabPane):
    VIEWS = (
        *(MasksView, AttentionView, SensesView, PredictView),
        *(SyntaxView, BeamView, BlockView, SubwordsView),
    )
    PLACEHOLDER = _("A sentence with [MASK] in it, or two with || between them")
    OPENS = _("Text to pre-train on, a treebank, or examples to fine-tune on")
    CHINESE_DATA = "chinese-classics"
    BINDINGS = [
        Binding("ctrl+f", "finetune", _("fine-tune"), tooltip=_("Fine-tune this model")),
        PUBLISHED_KEY,
    ]

    def open_file(self, path: Path, encoding: str) -> None:
        """Text is for pre-training and a table for fine-tuning, unless the view takes a text."""
        name = path.name.lower().removesuffix(".gz")
        if path.is_file() and ".conll" in name:
            self.data = Source.named(str(path), encoding)
            self.select(SyntaxView)
        elif path.is_file() and name.endswith(SUFFIXES) and not name.endswith(".txt"):
            self.app.call_later(self.action_finetune, str(path))
        elif path.is_file() and self.view.OWN_TEXT:
            self.open_text(read_text(path, encoding), str(path))
        else:
            self.train_on(path, encoding)

    async def action_finetune(self, data: str | None = None) -> None:
        pane = await self.shell.action_pane("finetune", data)
        if isinstance(pane, FinetunePane) and self.model:
            pane.take_base(self.model)
