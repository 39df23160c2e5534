"""What goes beside the field: the deque itself, the distance layers, and the race's counters."""

from dataclasses import dataclass

from rich.console import Console

from nlplab.engine.contest.bfs import POP, PUSH_BACK, PUSH_FRONT, STALE
from nlplab.engine.contest.recording import Entry, Race, Recording
from nlplab.engine.contest.searching import SearchProblem
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, Ink, bar, fit
from nlplab.tui.render.layers import BACK, FRONT, SETTLED, paints_of, readable_on, style_of
from nlplab.tui.render.text import compact
from nlplab.tui.render.theme import is_plain


def node_ink(console: Console, state: int, distance: int, deepest: int) -> Ink:
    """The colour that the node has on the field, as a background."""
    if is_plain(console):
        return ""
    return readable_on(paints_of(console).of_node(state, distance, deepest))


@dataclass(frozen=True)
class DequePicture(Drawing):
    problem: SearchProblem
    recording: Recording
    time: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, height)
        moment = self.recording.moment(self.time, max(1, height - 3))
        if popped := moment.popped:
            canvas.put(0, 0, pgettext("deque", "pop"), "text.bold")
            self._write(canvas, 0, popped, "bad" if popped.stale else "text.bold")
        _end(canvas, 1, "╭", pgettext("deque", "front"), "accent.bold", moment.pushed_front)
        gap = [None] if moment.hidden else []
        rows = [*moment.front, *gap, *moment.back]
        for y, entry in enumerate(rows, 2):
            canvas.put(0, y, "│", "faint")
            if entry is None:
                canvas.put(4, y, _("⋮ {count:,} more", count=moment.hidden), "muted")
                continue
            ink = "accent" if entry.on_front else "warm"
            if entry.new:
                canvas.put(2, y, "▼" if entry.on_front else "▲", f"{ink}.bold")
            state = FRONT if entry.on_front else BACK
            chip = node_ink(console, state, entry.distance, self.recording.deepest)
            words = "bad" if entry.stale else f"{ink}.bold" if entry.new else "text"
            self._write(canvas, y, entry, words, chip)
        _end(canvas, len(rows) + 2, "╰", pgettext("deque", "back"), "warm.bold", moment.pushed_back)
        return canvas

    def _write(self, canvas: Canvas, y: int, entry: Entry, ink: Ink, chip: Ink = "") -> None:
        distance = f" {entry.distance * self.problem.weight} "
        label = self.problem.label(entry.node) + (_(" stale") if entry.stale else "")
        canvas.put(4, y, fit(label, canvas.width - 4 - len(distance)), ink)
        canvas.put_right(canvas.width, y, distance, chip or ink)


def _end(canvas: Canvas, y: int, corner: str, name: str, ink: str, pushes: int) -> None:
    canvas.put(0, y, corner + "─" * canvas.width, "faint")
    canvas.put(1, y, f" {name} ", ink)
    canvas.put_right(canvas.width, y, _(" {count} pushed", count=compact(pushes)), "muted")


@dataclass(frozen=True)
class LayersPicture(Drawing):
    """How many nodes are settled at each distance. It is the field's legend too."""

    recording: Recording
    time: int
    weight: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, kept, paints = Canvas(width, height), self.recording, paints_of(console)
        now, final = kept.layers(self.time), kept.layers(kept.length)
        group = -(-len(now) // max(1, height))
        firsts = range(0, len(now), group)
        names = [f"{first * self.weight}{'+' if group > 1 else ''}" for first in firsts]
        left, most = len(names[-1]) + 1, max(sum(final[at : at + group]) for at in firsts)
        for y, (first, name) in enumerate(zip(firsts, names, strict=True)):
            count = sum(now[first : first + group])
            colour = paints.of_node(SETTLED, first, kept.deepest)
            ink: Ink = "" if is_plain(console) else style_of(colour, paints.role("background"))
            canvas.put_right(left - 1, y, name, "text" if count else "faint")
            if count:
                x = canvas.put(left, y, bar(count / most, width - left - 5) or "▏", ink)
                canvas.put(x + 1, y, compact(count), "muted")
        return canvas


@dataclass(frozen=True)
class RaceTable(Drawing):
    problem: SearchProblem
    race: Race
    time: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, time = Canvas(width, 1 + len(self.race.runners)), self.time
        longest = max(kept.length for kept in self.race.runners.values())
        truth = next(iter(self.race.runners.values())).cost
        for end, title in ((19, _("pushes")), (28, _("pops")), (39, _("compares"))):
            canvas.put_right(end, 0, title, "muted")
        canvas.put(41, 0, _("all operations"), "muted")
        canvas.put(width - 12, 0, _("answer"), "muted")
        for y, (name, kept) in enumerate(self.race.runners.items(), 1):
            canvas.put(0, y, _(name), "text.bold")
            canvas.put_right(19, y, f"{kept.count(time, PUSH_FRONT, PUSH_BACK):,}")
            canvas.put_right(28, y, f"{kept.count(time, POP, STALE):,}")
            canvas.put_right(39, y, f"{kept.comparisons(time):,}")
            done, over = min(time, kept.length), time >= kept.length
            ink = "accent" if not over else "good" if kept.cost == truth else "bad"
            x = canvas.put(41, y, bar(done / longest, width - 60), ink)
            canvas.put(x + 1, y, compact(done), "muted")
            if over:
                verdict = "✓" if kept.cost == truth else _("✕ wrong")
                answer = max(-1, kept.cost * self.problem.weight)
                canvas.put(width - 12, y, f"{answer} {verdict}", f"{ink}.bold")
        return canvas
