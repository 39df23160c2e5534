"""Word vectors: a map, neighbours, analogies, and the grid of counts that they can come from."""

from dataclasses import replace

from rich.console import Group, RenderableType
from textual.binding import Binding

from nlplab.engine.labs.vectors.browsing import Nearby, ask_analogy, ask_words
from nlplab.engine.labs.vectors.count_grid import CountGrid, count_grid
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.labs.vectors.projection import WordMap
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.cycling import following
from nlplab.tui.render.heatmap import Heatmap
from nlplab.tui.render.word_map import MapPicture, MatchLists, grid_picture
from nlplab.tui.views.model_view import Answer, ModelView, Subject
from nlplab.tui.views.view import CURSOR_KEYS, Box, Control, Sheet, browse_keys, notes
from nlplab.tui.widgets.picture import Picture

SENTENCES = "Cats chase mice. Dogs chase balls. Cats eat fish. Dogs eat meat."
WINDOWS = (1, 2, 3, 5, 10)


class WordsView(ModelView[WordVectors, Nearby]):
    """Some words' lists of nearest words, beside a map of them."""

    NEEDS = WordVectors
    DEFAULT_CSS = "WordsView .box.side { width: 28%; min-width: 24; overflow-y: hidden; }"

    map: WordMap | None = None  # the next is turned to match it
    selected = 0

    def compute_pinned(self, model: WordVectors, subject: Subject, current: Nearby) -> Nearby:
        return self.compute(model, replace(subject, text=current.asked))

    def asked(self, answer: Answer[Nearby]) -> str:
        return answer.found.asked

    def forget(self) -> None:
        self.selected = 0

    def take(self, found: Nearby) -> None:
        self.map = found.map.aligned_to(self.map)

    def draw(self, found: Nearby) -> Sheet:
        if not (found.lists and self.map):
            return self.draw_lists(found)
        heading = list(found.lists)[self.selected % len(found.lists)]
        kept = _("these two directions hold {share:.0%} of the spread", share=self.map.kept)
        matches = MatchLists({heading: found.lists[heading]}, headings=False, fitted=True)
        boxes = [
            Box(MapPicture(self.map, heading, links=found.links), self.titled(_("Map")), kept),
            Box(matches, heading if found.links else _("Near {word}", word=heading)),
        ]
        return Sheet(boxes, below=notes([found.remark]))

    def draw_lists(self, found: Nearby) -> Sheet:
        box = Box(
            MatchLists(found.lists, fitted=True),
            self.titled(_("Nearest by cosine")),
        )
        return Sheet([box], below=notes([found.remark]), tall=True)

    def compare(self, before: Nearby, after: Nearby) -> RenderableType:
        new = after.newcomers(before)
        left = MatchLists(before.top_lists()) if before.lists else Group(*notes([before.remark]))
        right = MatchLists(after.top_lists(), new)
        return self.beside(left, right, _("≠ {count} new in the top ten", count=len(new)))


class MapView(WordsView):
    NAME, OWN_TEXT = N_("map"), N_("Words to draw; a comma starts a new colour")
    BINDINGS = browse_keys(_("Next word"), _("Previous word"), pgettext("key", "word"))

    def compute(self, model: WordVectors, subject: Subject) -> Nearby:
        return ask_words(subject.model, subject.text, for_map=True)

    def compare(self, before: Nearby, after: Nearby) -> RenderableType:
        if not before.lists:
            return super().compare(before, after)
        first, moved = before.map.aligned_to(self.map), after.moved(before)
        second = MapPicture(after.map.aligned_to(first), marked=moved)
        return self.beside(
            MapPicture(first), second, _("≠ {count} have a new nearest word", count=len(moved))
        )

    def action_browse(self, by: int) -> None:
        self.selected += by
        self.redraw()

    def point(self, event: Picture.Pointed) -> None:
        picture = event.picture.renderable
        if isinstance(picture, MapPicture) and (
            word := picture.word_at(*event.at, *self.main.size)
        ):
            self.action_browse(picture.map.words.index(word) - self.selected)


class NeighboursView(WordsView):
    NAME, OWN_TEXT = N_("neighbours"), N_("One word or several")

    def compute(self, model: WordVectors, subject: Subject) -> Nearby:
        return ask_words(subject.model, subject.text, for_map=False)

    def draw(self, found: Nearby) -> Sheet:
        return self.draw_lists(found)


class AnalogyView(WordsView):
    NAME, OWN_TEXT = N_("analogy"), N_("Three words: A is to B as C is to what?")
    DEFAULT_CSS = "AnalogyView .box.side { width: 36%; }"

    def compute(self, model: WordVectors, subject: Subject) -> Nearby:
        return ask_analogy(subject.model, subject.text)


class CountsView(ModelView[object, CountGrid]):
    """It counts in the user's sentences, and asks nothing of the model."""

    NAME, NEEDS, OWN_TEXT = N_("counts"), object, N_("A few sentences")
    BINDINGS = [
        *CURSOR_KEYS,
        Binding("w", "window", show=False, tooltip=_("Count over a wider window")),
        Binding("r", "weighting", show=False, tooltip=_("Raw counts, or positive PMI")),
    ]
    DEFAULT_CSS = "CountsView .box.side { width: 36%; }"

    cell, window, weighted = (0, 1), WINDOWS[0], False
    map: WordMap | None = None

    def example(self, model: object) -> str:
        return SENTENCES

    def compute(self, model: object, subject: Subject) -> CountGrid:
        return count_grid(subject.text, self.window, self.weighted)

    def take(self, found: CountGrid) -> None:
        self.map = found.as_map().aligned_to(self.map)

    def draw(self, found: CountGrid) -> Sheet:
        assert self.map
        row, column = (place % len(found.words) for place in self.cell)
        message = _("{word} near {context}: {value:.3g}")
        pair = message.format(
            word=found.words[row], context=found.words[column], value=found.values[row, column]
        )
        boxes = [
            Box(grid_picture(found, (row, column)), _("Who stands near whom"), pair),
            Box(MapPicture(self.map, found.words[row]), _("The rows, by SVD")),
        ]
        kind = Control("r", _("positive PMI") if self.weighted else _("raw counts"))
        return Sheet(
            boxes,
            controls=[Control("w", _("window {window}", window=self.window)), kind],
            tall=True,
        )

    def action_move(self, down: int, across: int) -> None:
        self.cell = self.cell[0] + down, self.cell[1] + across
        self.redraw()

    def action_window(self) -> None:
        self.window = following(self.window, WINDOWS)
        self.recompute()

    def action_weighting(self) -> None:
        self.weighted = not self.weighted
        self.recompute()

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(grid := event.picture.renderable, Heatmap):
            self.cell = grid.layout(*self.main.size).cell_at(*event.at) or self.cell
            self.redraw()
