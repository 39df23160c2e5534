"""The Vectors pane: a map of words, their neighbours, analogies, and a grid of counts."""

from pathlib import Path

from nlplab.engine.labs.vectors.formats import looks_like_vectors
from nlplab.engine.messages import _
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.panes.opening import open_named
from nlplab.tui.views.codes import CodesView
from nlplab.tui.views.vectors import AnalogyView, CountsView, MapView, NeighboursView


class VectorsPane(LabPane):
    VIEWS = (MapView, NeighboursView, AnalogyView, CountsView, CodesView)
    PLACEHOLDER = _("Words")
    OPENS = _("Text to train on, or a GloVe or word2vec file")
    CHINESE_DATA = "chinese-classics"

    def take_text(self, text: str, name: str) -> None:
        self.select(CountsView)
        super().take_text(text, name)

    def open_file(self, path: Path, encoding: str) -> None:
        if looks_like_vectors(path):
            open_named(self, str(path))
        else:
            self.train_on(path, encoding)
