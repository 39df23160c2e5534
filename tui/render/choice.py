"""The items of a ratio problem at one λ: their worths as bars, and the chosen ones in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from rich.console import Console

from nlplab.engine.contest import term
from nlplab.engine.contest.ratio import Items
from nlplab.engine.contest.study import Study
from nlplab.engine.messages import _
from nlplab.tui.render.canvas import Canvas, Drawing, Ink
from nlplab.tui.render.dots import draw_line
from nlplab.tui.render.network import MAX_SPREAD, Line, NetworkPicture, hung, ring, spread_out
from nlplab.tui.render.text import compact
from nlplab.tui.render.theme import is_plain

RISING = " ▁▂▃▄▅▆▇█"


def item_name(case: Items, item: int) -> str:
    if not case.links or case.NODES_ARE_ITEMS:
        return str(item + 1)
    return ("→" if case.DIRECTED else "-").join(map(str, case.links[item]))


@dataclass(frozen=True)
class WorthBars(Drawing):
    case: Items
    guess: Fraction
    chosen: Sequence[int]

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, guess = Canvas(width, height), float(self.guess)
        worths = [a - guess * b for a, b in zip(self.case.gains, self.case.costs, strict=True)]
        if worths and len(worths) < height and width >= 36:
            self._as_rows(canvas, worths, is_plain(console))
        elif worths and height > 2 and width > 8:
            self._as_columns(canvas, worths, is_plain(console))
        return canvas

    def _ink(self, worth: float, chosen: bool) -> str:
        return "muted" if not chosen else "good" if worth >= 0 else "warm"

    def _as_rows(self, canvas: Canvas, worths: list[float], plain: bool) -> None:
        for end, title in ((13, "a"), (19, "b"), (27, "a − λb")):
            canvas.put_right(end, 0, title, "muted")
        low, high = min(0, *worths), max(0, *worths)
        scale = (canvas.width - 31) / (high - low or 1)
        zero = 29 + round(-low * scale)
        for item, worth in enumerate(worths):
            y, chosen = item + 1, item in self.chosen
            ink, words = self._ink(worth, chosen), "text" if chosen else "muted"
            canvas.put(0, y, f"{'●' if chosen else '○'} {item_name(self.case, item)}", ink)
            for end, value in (
                (13, self.case.gains[item]),
                (19, self.case.costs[item]),
                (27, worth),
            ):
                canvas.put_right(end, y, compact(round(value, 2)), words)
            length = round(abs(worth) * scale)
            canvas.put(zero, y, "│", "faint")
            glyph = "□" if plain and not chosen else "■"
            canvas.put(zero + 1 if worth > 0 else zero - length, y, glyph * length, ink)

    def _as_columns(self, canvas: Canvas, worths: list[float], plain: bool) -> None:
        room, chosen = canvas.width - 6, set(self.chosen)
        items = list(range(len(worths)))
        if len(items) > room:  # evenly spaced ranks, with a chosen one standing for its stretch
            items.sort(key=worths.__getitem__, reverse=True)
            cuts = [
                items[len(items) * i // room : len(items) * (i + 1) // room] for i in range(room)
            ]
            items = [max(cut, key=chosen.__contains__) for cut in cuts]
        pitch = min(7, room // len(items))
        longest = max(len(item_name(self.case, item)) for item in items)
        lines = longest // pitch + 1  # names too long for their bars take turns on several lines
        is_named = len(worths) <= room and lines <= canvas.height // 3
        rows = canvas.height - (lines if is_named else 1)
        low, high = min(0, *worths), max(0, *worths)
        above = min(rows - (low < 0), max(high > 0, round(rows * high / (high - low or 1))))
        per_row = max(high / max(1, above), -low / max(1, rows - above)) or 1
        canvas.put_right(5, 0, compact(round(high, 1)), "muted")
        canvas.put_right(5, rows - 1, compact(round(low, 1)), "muted")
        for place, item in enumerate(items):
            x, worth = 6 + place * pitch, worths[item]
            ink, eighths = self._ink(worth, item in chosen), max(1, round(8 * abs(worth) / per_row))
            for step in range(min(-(-eighths // 8), above if worth > 0 else rows - above)):
                part = min(8, eighths - 8 * step)
                glyph = RISING[part] if worth > 0 else "▔▀█"[(part + 1) // 4]
                glyph = "░" if plain and item not in chosen else glyph
                y = above - 1 - step if worth > 0 else above + step
                canvas.put(x, y, glyph * max(1, pitch - 1), ink)
            if is_named:
                name = item_name(self.case, item)
                canvas.put(min(x, canvas.width - len(name)), rows + place % lines, name, ink)
            elif item in chosen:
                canvas.put(x, rows, "•", ink)
        if len(worths) > room:
            canvas.put(0, rows, _("rank"), "muted")


@dataclass(frozen=True)
class ChoicePicture(Drawing):
    """On its tree or graph. Items with no such shape are plotted by cost and gain."""

    study: Study
    guess: Fraction
    chosen: Sequence[int]
    ink: str = "accent"

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        case = self.study.case
        if not case.size:
            return self._scatter(Canvas(width, height))
        links, chosen = tuple(case.links), set(self.chosen)
        if case.NODES_ARE_ITEMS:
            places, lit = hung(links), {item + 1 for item in chosen}
            used = [index for index, link in enumerate(links) if lit.issuperset(link)]
        else:
            used, lit = list(self.chosen), {node for item in chosen for node in links[item]}
            if case.size <= MAX_SPREAD and len(links) <= 3 * MAX_SPREAD:
                places = spread_out(case.size, links)
            elif used:  # of a large graph, only what is chosen
                links, used = tuple(links[item] for item in used), list(range(len(used)))
                places = ring([tail for tail, _ in links]) if case.DIRECTED else hung(links)
            else:
                return Canvas(width, height)
        lines = [Line(*link, "faint", dotted=is_plain(console)) for link in links]
        lines += [Line(*links[index], self.ink) for index in used]
        chip = console.get_style(f"{self.ink}.bold") + console.get_style("reverse")
        nodes: dict[int, tuple[str, Ink]] = {
            node: (f" {node} ", chip) if node in lit else (str(node), "muted") for node in places
        }
        return NetworkPicture(places, lines, nodes, case.DIRECTED).draw(width, height, console)

    def _scatter(self, canvas: Canvas) -> Canvas:
        case, problem, chosen = self.study.case, self.study.problem, set(self.chosen)
        columns, rows = max(1, canvas.width - 9), max(1, canvas.height - 2)
        widest, tallest, guess = max(case.costs), max(1, *case.gains), float(self.guess)

        def place(cost: float, gain: float) -> tuple[float, float]:
            return 5 + cost / widest * columns, rows - gain / tallest * rows

        for y in range(rows + 1):
            canvas.put(4, y, "│", "faint")
        canvas.put(4, rows + 1, "└" + "─" * canvas.width, "faint")
        canvas.put_right(4, 0, compact(tallest), "muted")
        canvas.put_right(4, 1, "a ", "muted")
        canvas.put_right(
            canvas.width, rows + 1, f" b, {term(problem.COST)} {compact(widest)}", "muted"
        )
        end = min(widest, tallest / guess) if guess else widest
        draw_line(canvas, place(0, 0), place(end, guess * end), "violet")
        for item in sorted(range(len(case.gains)), key=chosen.__contains__):
            x, y = map(round, place(case.costs[item], case.gains[item]))
            text = "○●"[item in chosen] + (str(item + 1) if len(case.gains) <= 20 else "")
            canvas.put(x, y, text, f"{self.ink}.bold" if item in chosen else "muted")
        return canvas
