"""The parser between two moves: its stack, its buffer, and how it rates each move."""

from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.labs.parser.trace import Frame, ScoredMove, Trace
from nlplab.engine.labs.parser.transitions import Move
from nlplab.engine.messages import _
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit

KEYS = {Move.LEFT: "a", Move.SHIFT: "w", Move.RIGHT: "d"}
MOVES_ROW = 2  # where the list of moves starts
NAME_WIDTH = 7


def arc_text(words: list[str], head: int, word: int, label: str = "") -> str:
    first, second = (fit(["ROOT", *words][index], 12) for index in sorted((head, word)))
    shaft = f"─{label}─" if label else "─"
    return f"{first} {shaft}▶ {second}" if head < word else f"{first} ◀{shaft} {second}"


def move_text(words: list[str], frame: Frame, move: Move, label: str) -> str:
    if move is Move.SHIFT:
        return fit(words[frame.state.front - 1], 20)
    return arc_text(words, *frame.state.arc(move), label)


@dataclass(frozen=True)
class TransitionsPicture(Drawing):
    trace: Trace
    position: int
    rated: bool = True  # or the legal moves stand in their usual order, for the user to choose

    @property
    def choices(self) -> list[ScoredMove]:
        choices = self.trace.frames[self.position].choices
        return choices if self.rated else sorted(choices, key=lambda choice: choice.move)

    @property
    def title(self) -> str:
        return _("Moves · {system}", system=self.trace.system)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, height)
        self._draw_words(canvas)
        frame, words = self.trace.frames[self.position], self.trace.tree.words
        meter = max(4, min(16, width - 38))
        for y, choice in enumerate(self.choices, MOVES_ROW):
            ink = "accent" if choice == frame.played or not self.rated else "muted"
            canvas.put(0, y, KEYS[choice.move], "warm")
            canvas.put(2, y, choice.move.name, f"{ink}.bold")
            x, label = 8, ""
            if self.rated:
                canvas.put(8, y, "·" * meter, "faint")
                canvas.put(8, y, bar(choice.probability, meter), ink)
                x = canvas.put(9 + meter, y, f"{choice.probability:4.0%} ", ink)
                label = choice.label
            canvas.put(x, y, fit(move_text(words, frame, choice.move, label), width - x), ink)
        if not frame.choices:
            canvas.put(
                0, MOVES_ROW, fit(_("Done. space replays it; ← steps back."), width), "muted"
            )
        self._draw_past(canvas, MOVES_ROW + 4)
        return canvas

    def _draw_words(self, canvas: Canvas) -> None:
        """The ends that matter stay in sight: the stack's top two and the buffer's front."""
        state, names = self.trace.frames[self.position].state, ["ROOT", *self.trace.tree.words]
        canvas.put(0, 0, _("stack"), "muted")
        canvas.put(0, 1, _("buffer"), "muted")
        widest = max(2, min(16, (canvas.width - NAME_WIDTH - 3) // 2))
        stack = [fit(names[word], widest) for word in state.stack]
        while len(stack) > 3 and cell_len(" ".join(stack)) > canvas.width - NAME_WIDTH:
            stack[:2] = ["…"]
        x = NAME_WIDTH
        for index, name in enumerate(stack):
            top = index == len(stack) - 1 > 0
            x = canvas.put(x, 0, name, "selected" if top else "accent" if index else "muted") + 1
        if state.front <= state.length:
            x = canvas.put(NAME_WIDTH, 1, fit(names[state.front], 16), "warm.bold") + 1
            canvas.put(x, 1, fit(" ".join(names[state.front + 1 :]), canvas.width - x))

    def _draw_past(self, canvas: Canvas, top: int) -> None:
        first = max(0, self.position - (canvas.height - top))
        for y, index in enumerate(reversed(range(first, self.position)), top):
            frame = self.trace.frames[index]
            if played := frame.played:
                canvas.put(0, y, f"{index + 1:>3} {played.move.name:<5} ", "muted")
                canvas.put(
                    10,
                    y,
                    f"{played.probability:4.0%}",
                    "muted" if played.probability > 0.9 else "warm",
                )
                text = move_text(self.trace.tree.words, frame, played.move, played.label)
                canvas.put(
                    15,
                    y,
                    fit(_("{move} (you)", move=text) if frame.by_user else text, canvas.width - 15),
                )
