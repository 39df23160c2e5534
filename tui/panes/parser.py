"""The Parser pane: a sentence's tree, the moves that build it, and the worst dev sentences."""

from pathlib import Path

from textual.binding import Binding

from nlplab.engine.data.language import split_sentences
from nlplab.engine.data.sources import Source
from nlplab.engine.data.treebank import looks_like_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.messages import _
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.views.parser import GoldView, SentenceView, WorstView


class ParserPane(LabPane):
    VIEWS = (SentenceView, WorstView, GoldView)
    PLACEHOLDER = _("A sentence in English or Chinese")
    OPENS = _("A treebank, or a text file")
    CHINESE_DATA = "ud-chinese-gsdsimp"
    BINDINGS = [
        Binding("down", "line(1)", _("next"), tooltip=_("Next sentence")),
        Binding("up", "line(-1)", show=False, tooltip=_("Previous sentence")),
    ]

    def submit(self, text: str) -> None:
        self.set_lines(split_sentences(text) or [text])

    def set_text(self, text: str) -> None:
        self.typed[""] = text
        if self.view is self.views[0]:
            self.update()
        else:
            self.select(SentenceView)

    def take_text(self, text: str, name: str) -> None:
        if looks_like_conllu(text):
            raise InputError(
                _("{name} holds no plain text. Open a treebank by its file name.", name=name)
            )
        sentences = [each for line in text.split("\n") for each in split_sentences(line)]
        self.set_lines(sentences or [text])

    def open_file(self, path: Path, encoding: str) -> None:
        if path.is_file() and not looks_like_conllu(text := read_text(path, encoding)):
            self.open_text(text, str(path))
            return
        self.train_on(path, encoding)
        if path.is_file():
            self.data = Source.named(str(path), encoding)
            self.select(WorstView)
