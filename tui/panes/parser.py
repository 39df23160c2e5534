"""The Parser pane: a sentence's tree, the moves that build it, and the worst dev sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from nlplab.engine.data.language import main_script, split_sentences
from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.data.treebank import Tree, looks_like_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.labs.parser.crossing import has_crossing
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.lab import MAX_WORDS
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.scoring import wrong_words
from nlplab.engine.labs.parser.text import script_warning, starter_for, words_for
from nlplab.engine.labs.parser.trace import Mistake, Trace, first_mistake, trace
from nlplab.engine.labs.parser.transitions import Move
from nlplab.engine.models import find_model, open_model
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.tui.panes.training import TrainingPane
from nlplab.tui.render.text import visible
from nlplab.tui.render.transitions import KEYS, MOVES_ROW, TransitionsPicture, arc_text
from nlplab.tui.render.tree import TreePair, TreePicture
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.stepper import Stepper

BROWSED = 2000  # dev sentences that are searched for the worst


@dataclass(frozen=True)
class Parse:
    model: Model
    trace: Trace
    gold: Tree | None
    mistake: Mistake | None
    warning: str | None


def parse(model: Model, sentence: str | Tree, opening: list[Move]) -> Parse:
    parser = open_model(model, Parser)
    gold = sentence if isinstance(sentence, Tree) else None
    words = sentence.words if isinstance(sentence, Tree) else words_for(parser, sentence)
    if not 0 < len(words) <= MAX_WORDS:
        raise InputError(f"A sentence has 1 to {MAX_WORDS:,} words; this has {len(words):,}.")
    played = trace(parser, words, opening)
    mistake = first_mistake(played, gold) if gold else None
    return Parse(model, played, gold, mistake, script_warning(parser, model, [words]))


@lru_cache(maxsize=32)
def worst_sentences(model: Model, opened: Source | None) -> tuple[list[Tree], Source]:
    """Gold trees, those with most wrong arcs first, and where they came from."""
    source, elsewhere = opened or model.run.config().source, None
    try:
        source.path()
    except InputError:  # a starter's treebank need not be on this machine
        source = elsewhere = Source(DEMO)
    golds = scored_examples(model, opened or elsewhere, TreeReader, test=bool(opened)).examples
    golds = [gold for gold in golds if len(gold.words) <= MAX_WORDS][:BROWSED]
    trees = open_model(model, Parser).parse([gold.words for gold in golds])
    errors = [len(wrong_words(gold, tree)) for gold, tree in zip(golds, trees, strict=True)]
    # The share that is wrong, damped: or one-word blunders would fill the top of the list.
    order = sorted(range(len(golds)), key=lambda i: -errors[i] / (len(golds[i].words) + 10))
    return [golds[index] for index in order], source


class ParserPane(TrainingPane):
    TEXT = "I saw the man with a telescope."
    PLACEHOLDER = "A sentence in English or Chinese"
    OPENS = "A treebank, or a text file"
    VIEWS = ("your sentence", "worst dev sentences", "gold against predicted")
    BINDINGS = [
        Binding(KEYS[Move.SHIFT], "move(0)", show=False, tooltip="Play SHIFT yourself"),
        Binding(KEYS[Move.LEFT], "move(1)", show=False, tooltip="Play LEFT yourself"),
        Binding(KEYS[Move.RIGHT], "move(2)", show=False, tooltip="Play RIGHT yourself"),
        Binding("u,backspace", "undo", "undo", tooltip="Take your last move back"),
        Binding("down", "browse(1)", "next", tooltip="Next sentence"),
        Binding("up", "browse(-1)", show=False, tooltip="Previous sentence"),
    ]
    DEFAULT_CSS = """
    ParserPane {
        #pictures { layout: horizontal; height: 1fr; }
        #tree { width: 1fr; }
        #moves { width: 40%; min-width: 36; max-width: 62; overflow-y: hidden; }
        &.narrow #pictures { layout: vertical; }
        &.narrow #moves { width: 1fr; max-width: 100%; height: 7; }
        &.narrow.stepping.short RunPanel { display: none; }
        #verdict { height: 1; padding: 0 1; overflow-y: hidden; }
        #verdict.long { height: 3; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.tree_picture, self.moves = Picture("tree"), Picture("moves")
        self.verdict = Picture("verdict", classes=None)
        self.parse: Parse | None = None
        self.opening: list[Move] = []  # the moves up to the last that the user played
        self.sentences = [self.TEXT]  # typed together, or read from a file
        self.sentence_index = self.gold_index = 0
        self.golds: list[Tree] = []
        self.golds_from: tuple[Model, Source] | None = None
        self.treebank: Source | None = None  # one that the user opened

    def compose_body(self) -> ComposeResult:
        yield Container(self.tree_picture, self.moves, id="pictures")
        yield self.verdict
        yield self.stepper

    @property
    def on_gold(self) -> bool:
        return self.view != self.VIEWS[0]

    @property
    def sentence(self) -> str | Tree:
        if self.on_gold and self.golds:
            return self.golds[self.gold_index]
        return self.sentences[self.sentence_index]

    def usual_data(self) -> str:
        chinese = main_script(self.sentences[self.sentence_index]) == "Han"
        return "ud-chinese-gsdsimp" if chinese else super().usual_data()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "browse":
            return self.on_gold or len(self.sentences) > 1
        return bool(self.opening) if action == "undo" else super().check_action(action, parameters)

    # Choosing a sentence.

    def set_text(self, text: str) -> None:
        self._take_sentences(split_sentences(text))

    def open_text(self, text: str, name: str) -> None:
        sentences = [each for line in text.split("\n") for each in split_sentences(line)]
        if not sentences or looks_like_conllu(text):
            raise InputError(f"{name} holds no plain text. Open a treebank by its file name.")
        if self.model is None:
            self.begin()
        self._take_sentences(sentences)

    def open_path(self, path: Path) -> None:
        if path.is_file() and path.name != "config.json":
            if not looks_like_conllu(text := read_text(path)):
                self.open_text(text, str(path))
                return
            self.treebank, self.golds_from = Source.named(str(path)), None
        super().open_path(path)
        if self.treebank:
            self.set_view(self.VIEWS[1])

    def _take_sentences(self, sentences: list[str]) -> None:
        self.sentences, self.sentence_index = sentences, 0
        if self.on_gold:
            self.set_view(self.VIEWS[0])
        self.action_browse(0)

    def set_view(self, view: str) -> None:
        if (view != self.VIEWS[0]) != self.on_gold:
            self.opening = []
        super().set_view(view)

    def action_browse(self, by: int) -> None:
        self.opening = []
        if self.on_gold:
            self.gold_index = max(0, min(len(self.golds) - 1, self.gold_index + by))
        else:
            self.sentence_index = (self.sentence_index + by) % len(self.sentences)
            self.text = self.prompt.field.value = self.sentences[self.sentence_index]
            starter = starter_for(self.text)
            if self.model and self.model.is_starter and self.model.name != starter:
                self.show_model(find_model(starter, "parser"))
        self.refresh_bindings()
        self.update()

    # Computing.

    def redraw(self) -> None:
        if (model := self.model) is None:
            return
        # The list stays while one run's checkpoints change, so a sentence can be watched improving.
        if self.on_gold and not (self.golds_from and self.golds_from[0].folder == model.folder):
            self.verdict.show(Text("Parsing the dev sentences…", "muted"))
            self.verdict.display = True
            treebank = self.treebank
            self.compute(lambda: (model, *worst_sentences(model, treebank)), self._take_golds)
        else:
            sentence, opening = self.sentence, list(self.opening)
            self.compute(lambda: parse(model, sentence, opening), self._take_parse)

    def _take_golds(self, found: tuple[Model, list[Tree], Source]) -> None:
        model, self.golds, source = found
        self.golds_from, self.gold_index, self.opening = (model, source), 0, []
        self.redraw()

    def _take_parse(self, new: Parse) -> None:
        same = self.parse is not None and self.parse.trace.tree.words == new.trace.tree.words
        self.parse = new
        if not self.prompt.field.has_focus:
            self.prompt.field.value = " ".join(new.gold.words) if new.gold else self.text
        self.stepper.load(
            len(new.trace.frames) - 1, self.stepper.position if same else None, unit="move"
        )
        self.draw_step()

    def compare(self, pinned: Model, current: Model) -> Callable[[], RenderableType]:
        sentence = self.sentence

        def work() -> RenderableType:
            before = parse(pinned, sentence, []).trace.tree
            after = open_model(current, Parser).parse([before.words])[0]
            changed = TreePicture(after, wrong_words(before, after), mark="≠")
            title = f"{current.label}: {len(changed.wrong)} of {len(after.words)} arcs differ"
            return TreePair(pinned.label, TreePicture(before), title, changed)

        return work

    # Taking over.

    def action_move(self, move: int) -> None:
        if self.parse is None or self.pinned:
            return
        position = self.stepper.position % self.stepper.length  # from a finished tree, start over
        if Move(move) not in self.parse.trace.frames[position].state.legal_moves():
            self.app.notify(f"{Move(move).name} is not legal here.", severity="warning", timeout=2)
            return
        self._replay([*self.parse.trace.moves(position), Move(move)])

    def action_undo(self) -> None:
        self._replay(self.opening[:-1])

    def _replay(self, opening: list[Move]) -> None:
        """Not in the background: the next key press must see this move."""
        if self.parse:
            self.opening = opening
            self.stepper.play(False)
            self.stepper.position = len(opening)
            self._take_parse(parse(self.parse.model, self.sentence, opening))
            self.refresh_bindings()

    @on(Picture.Pointed, "#moves")
    def click_move(self, event: Picture.Pointed) -> None:
        choices = self.parse.trace.frames[self.stepper.position].choices if self.parse else []
        if not event.dragging and 0 <= event.at.y - MOVES_ROW < len(choices):
            self.action_move(choices[event.at.y - MOVES_ROW].move)

    # Drawing.

    @on(Stepper.Moved)
    def draw_step(self) -> None:
        if (shown := self.parse) is None:
            return
        tree, position = shown.trace.tree, self.stepper.position
        state = shown.trace.frames[position].state
        built = {word for _, word in state.arcs}
        wrong = built.intersection(wrong_words(shown.gold, tree)) if shown.gold else set()
        lit = dict.fromkeys(range(state.front + 1, state.length + 1), "muted")
        lit |= dict.fromkeys(state.stack, "accent.bold")
        lit |= {state.stack[-1]: "selected", state.front: "warm.bold"}
        title = f"Tree · {shown.model.name} at step {shown.model.step:,}"
        paired = shown.gold is not None and self.view == self.VIEWS[2]
        picture: RenderableType
        if shown.gold and paired:
            predicted = TreePicture(tree, wrong, built=built, lit=lit)
            picture = TreePair("gold", TreePicture(shown.gold), "predicted", predicted)
        else:
            notes = {word: _gold_note(shown.gold, word) for word in wrong} if shown.gold else {}
            picture = TreePicture(tree, wrong, built=built, lit=lit, notes=notes, centred=True)
        # On a small screen the moves come up when they are wanted, in the run panel's room.
        narrow, stepping = self.size.width < 120, position < self.stepper.length
        self.moves.display = not paired and (stepping or not narrow or self.size.height >= 32)
        self.update_classes(
            {"narrow": narrow, "stepping": stepping, "short": self.size.height < 32}
        )
        self.tree_picture.show(picture, title, self._counter(shown))
        if stepping and not TreePicture(tree).fits_across(self.tree_picture.size.width):
            self.tree_picture.reveal(state.stack[-1])
        moves = TransitionsPicture(shown.trace, position)
        self.moves.show(moves, moves.title, "a w d: play yourself")
        verdict = _verdict(shown, position)
        self.verdict.display = bool(verdict)
        self.verdict.set_class(verdict.cell_len > self.size.width - 2, "long").show(verdict)

    def on_resize(self) -> None:
        self.draw_step()

    def _counter(self, shown: Parse) -> str:
        if shown.gold and self.golds_from:
            return f"↑↓ {self.gold_index + 1:,} of {len(self.golds):,} · {self.golds_from[1].label}"
        several = len(self.sentences) > 1
        return f"↑↓ sentence {self.sentence_index + 1:,} of {len(self.sentences):,}" * several


def _gold_note(gold: Tree, word: int) -> str:
    if not gold.heads[word - 1]:
        return "gold: the root"
    return visible(
        f"gold: {gold.labels[word - 1]} of {['ROOT', *gold.words][gold.heads[word - 1]]}"
    )


def _verdict(shown: Parse, position: int) -> Text:
    if shown.warning:
        return Text(visible(shown.warning), "warm")
    if (gold := shown.gold) is None:
        return Text()
    crossing = " Gold has crossing arcs, which no moves can build." * has_crossing(gold.heads)
    if (mistake := shown.mistake) is None or position <= mistake.index:
        return Text.assemble(("No gold arc lost so far.", "good"), (crossing, "muted"))
    frame = shown.trace.frames[mistake.index]
    head, word = mistake.lost[0]
    who, move = "Your" if frame.by_user else "The model's", frame.played and frame.played.move.name
    arc = arc_text(gold.words, head, word, visible(gold.labels[word - 1]))
    return Text.assemble(
        (f"✕ {who} move {mistake.index + 1}, {move}, first lost an arc: ", "bad"),
        arc,
        (crossing, "muted"),
    )
