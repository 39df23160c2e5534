"""A sentence's tree and the moves that build it: the user's own, or the worst dev sentences."""

from collections.abc import Sequence
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding

from nlplab.engine.data.treebank import Tree
from nlplab.engine.labs.parser.browsing import Parse, Ranked, parse, worst_sentences
from nlplab.engine.labs.parser.crossing import has_crossing
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.transitions import Move
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.text import visible
from nlplab.tui.render.transitions import KEYS, MOVES_ROW, TransitionsPicture, arc_text
from nlplab.tui.render.tree import TreePair, TreePicture
from nlplab.tui.views.model_view import Answer, ModelView, Subject
from nlplab.tui.views.view import Box, Sheet, View, browse_keys, notes
from nlplab.tui.widgets.picture import Picture

EXAMPLE = "I saw the man with a telescope."
WIDE, HIGH = 120, 23  # a view of this size has room for the moves beside, or under, the tree


class TreeView(ModelView[Parser, Parse]):
    """The dev sentences that a parser gets most wrong, to step through and to take over.

    The list stays while one run's checkpoints change, so a sentence can be watched improving.
    """

    NEEDS, UNIT = Parser, pgettext("unit", "move")
    BINDINGS = [
        Binding(KEYS[Move.SHIFT], "move(0)", show=False, tooltip=_("Play SHIFT yourself")),
        Binding(KEYS[Move.LEFT], "move(1)", show=False, tooltip=_("Play LEFT yourself")),
        Binding(KEYS[Move.RIGHT], "move(2)", show=False, tooltip=_("Play RIGHT yourself")),
        Binding("u,backspace", "undo", _("undo"), tooltip=_("Take your last move back")),
        *browse_keys(_("Next sentence"), _("Previous sentence"), _("next")),
    ]
    DEFAULT_CSS = """
    TreeView {
        .box.side { width: 40%; min-width: 36; max-width: 62; overflow-y: hidden; }
        &.stacked .boxes { layout: vertical; }
        &.stacked .box.side { width: 1fr; max-width: 100%; height: 7; }
    }
    """

    opening: Sequence[Move] = ()  # the moves up to the last that the user played
    ranked: Ranked | None = None
    number = 0
    rated = True  # whether the moves show the model's probabilities

    def compute(self, model: Parser, subject: Subject) -> Parse:
        ranked = self.ranked or worst_sentences(subject.model, subject.data)
        gold = ranked.trees[min(self.number, len(ranked.trees) - 1)]
        return replace(parse(subject.model, gold, self.opening), among=ranked)

    def compute_pinned(self, model: Parser, subject: Subject, current: Parse) -> Parse:
        return parse(subject.model, current.gold or current.trace.tree)

    def forget(self) -> None:
        self.ranked, self.number, self.opening = None, 0, []

    def take(self, found: Parse) -> None:
        self.ranked = found.among

    def take_over(self, previous: View) -> None:
        if isinstance(previous, TreeView) and previous.ranked:
            self.subject, self.stepper.on_result = previous.subject, previous.stepper.on_result
            self.moment = None if previous.stepper.on_result else previous.stepper.position
            self.ranked, self.number = previous.ranked, previous.number
            self.opening = previous.opening

    def asked(self, answer: Answer[Parse]) -> str:
        return " ".join(answer.found.trace.tree.words)

    def steps(self, found: Parse) -> int:
        return len(found.trace.frames) - 1

    def draw(self, found: Parse) -> Sheet:
        position = self.stepper.position
        stepping, narrow = position < self.stepper.length, self.size.width < WIDE
        boxes = [Box(self.tree_picture(found), self.titled(_("Tree")), self.counter())]
        # On a small screen the moves come up when they are wanted.
        if stepping or not narrow or self.size.height >= HIGH:
            moves = TransitionsPicture(found.trace, position, self.rated)
            boxes.append(Box(moves, moves.title, _("a w d: play yourself")))
        self.set_class(narrow and self.size.height >= 17, "stacked")
        return Sheet(boxes, below=_verdict(found, position), steps=True, tall=narrow and stepping)

    def tree_picture(self, found: Parse) -> TreePicture:
        tree, gold = found.trace.tree, found.gold
        state = found.trace.frames[self.stepper.position].state
        built = {word for _, word in state.arcs}
        wrong = built.intersection(found.differences(gold)) if gold else set()
        lit = dict.fromkeys(range(state.front + 1, state.length + 1), "muted")
        lit |= dict.fromkeys(state.stack, "accent.bold")
        lit |= {state.stack[-1]: "selected", state.front: "warm.bold"}
        remarks = {word: _gold_note(gold, word) for word in wrong} if gold else {}
        return TreePicture(tree, wrong, built=built, lit=lit, notes=remarks, centred=True)

    def counter(self) -> str:
        if self.ranked is None:
            return ""
        message = _("↑↓ {number:,} of {total:,} · {data}")
        return message.format(
            number=self.number + 1, total=len(self.ranked.trees), data=self.ranked.source.label
        )

    def stepped(self) -> None:
        self.redraw()
        if (found := self.found) and self.stepper.position < self.stepper.length:
            state = found.trace.frames[self.stepper.position].state
            if not TreePicture(found.trace.tree).fits_across(self.main.size.width):
                self.main.reveal(state.stack[-1])

    def compare(self, before: Parse, after: Parse) -> RenderableType:
        old, new = before.trace.tree, after.trace.tree
        changed = TreePicture(new, after.differences(old), mark="≠")
        change = _(
            "{changed} of {total} arcs differ", changed=len(changed.wrong), total=len(new.words)
        )
        both = self.beside(TreePicture(old), changed, change)
        return TreePair(both.left_title, TreePicture(old), both.right_title, changed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        possible = {"undo": bool(self.opening), "browse": self.ranked is not None}
        return possible.get(action, True) and super().check_action(action, parameters)

    def action_browse(self, by: int) -> None:
        if self.ranked:
            self.number = max(0, min(len(self.ranked.trees) - 1, self.number + by))
            self.opening = []
            self.recompute(afresh=True)

    def action_move(self, move: int) -> None:
        if self.found is None or self.pinned:
            return
        position = self.stepper.position % self.stepper.length  # from a finished tree, start over
        if Move(move) in self.found.trace.frames[position].state.legal_moves():
            self._replay([*self.found.trace.moves(position), Move(move)])
        else:
            self.app.notify(
                _("{move} is not legal here.", move=Move(move).name), severity="warning", timeout=2
            )

    def action_undo(self) -> None:
        self._replay(self.opening[:-1])

    def _replay(self, opening: Sequence[Move]) -> None:
        self.opening, self.moment = opening, len(opening)
        self.stepper.play(False)
        self.recompute_now()

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(moves := event.picture.renderable, TransitionsPicture) and not event.dragging:
            choices = moves.choices
            if 0 <= event.at.y - MOVES_ROW < len(choices):
                self.action_move(choices[event.at.y - MOVES_ROW].move)


class SentenceView(TreeView):
    NAME = N_("your sentence")

    def example(self, model: Parser) -> str:
        return EXAMPLE

    def compute(self, model: Parser, subject: Subject) -> Parse:
        return parse(subject.model, subject.text, self.opening)

    def asked(self, answer: Answer[Parse]) -> str:
        return answer.subject.text

    def take_over(self, previous: View) -> None:
        """The user's sentence has a place of its own."""


class WorstView(TreeView):
    NAME = N_("worst dev sentences")


class GoldView(TreeView):
    NAME = N_("gold against predicted")

    def draw(self, found: Parse) -> Sheet:
        assert found.gold
        predicted = replace(self.tree_picture(found), notes={}, centred=False)
        both = TreePair(
            pgettext("tree", "gold"),
            TreePicture(found.gold),
            pgettext("tree", "predicted"),
            predicted,
        )
        box = Box(both, self.titled(_("Tree")), self.counter())
        return Sheet([box], below=_verdict(found, self.stepper.position), steps=True, tall=True)


def _gold_note(gold: Tree, word: int) -> str:
    if not gold.heads[word - 1]:
        return _("gold: the root")
    head = gold.words[gold.heads[word - 1] - 1]
    return visible(_("gold: {relation} of {head}", relation=gold.labels[word - 1], head=head))


def _verdict(shown: Parse, position: int) -> list[Text]:
    if shown.warning or (gold := shown.gold) is None:
        return notes([shown.warning])
    crossing = Text("", "muted")
    if has_crossing(gold.heads):
        crossing.append(_(" Gold has crossing arcs, which no moves can build."))
    if (mistake := shown.mistake) is None or position <= mistake.index:
        return [Text.assemble((_("No gold arc lost so far."), "good"), crossing)]
    frame = shown.trace.frames[mistake.index]
    head, word = mistake.lost[0]
    if frame.by_user:
        template = _("✕ Your move {number}, {system} {move}, first lost: ")
    else:
        template = _("✕ The model's move {number}, {system} {move}, first lost: ")
    move = frame.played and frame.played.move.name
    lost = template.format(number=mistake.index + 1, system=shown.trace.system, move=move)
    arc = arc_text(gold.words, head, word, visible(gold.labels[word - 1]))
    return [Text.assemble((lost, "bad"), arc, crossing)]
