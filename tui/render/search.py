"""A 0-1 BFS problem at one moment, as a field or as a graph, and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table
from rich.text import Text

from nlplab.engine.contest.problems.graph01 import Graph01
from nlplab.engine.contest.recording import Race, Recording
from nlplab.engine.contest.searching import Board, SearchProblem, Solution
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, Ink, fit
from nlplab.tui.render.deque import node_ink
from nlplab.tui.render.field import FieldPicture, Mark, Panel
from nlplab.tui.render.layers import BACK, FRONT, SETTLED, UNSEEN, WRONG
from nlplab.tui.render.network import MAX_SPREAD, Line, NetworkPicture, spread_out
from nlplab.tui.render.theme import is_plain
from nlplab.tui.render.viewport import Camera

MAX_CELLS = 4_200_000
MAX_PAID_MARKS = 500


@dataclass(frozen=True)
class Scene:
    """What is known about a problem so far: the solution and recordings come one by one."""

    problem: SearchProblem
    board: Board
    solution: Solution | None = None
    recording: Recording | None = None
    race: Race | None = None

    @classmethod
    def of(cls, problem: SearchProblem, source: str) -> "Scene":
        if (board := problem.board()).cells > MAX_CELLS:
            message = _("{source} is too large to draw: the limit is {most:,} cells.")
            raise InputError(message.format(source=source, most=MAX_CELLS))
        return cls(problem, board)

    @property
    def is_network(self) -> bool:
        graph = self.problem
        return (
            isinstance(graph, Graph01) and max(graph.size, len(graph.columns[0]) / 4) <= MAX_SPREAD
        )

    def picture(self, panels: Sequence[Panel], camera: Camera) -> RenderableType:
        if self.is_network and isinstance(self.problem, Graph01):
            return GraphPicture(self.problem, panels)
        return FieldPicture(self.board, panels, camera)

    def _ends(self) -> list[Mark]:
        marks = zip(self.board.marks.items(), ("gold", "violet"), strict=False)
        return [Mark(cell, letter, colour) for (cell, letter), colour in marks]

    def _routes(self, routes: Sequence[Sequence[int]]) -> Sequence[Sequence[int]]:
        """Nodes of a graph that lie in rows have no lines between them."""
        return routes if self.is_network or not isinstance(self.problem, Graph01) else ()

    def search_panels(self, time: int, cursor: int | None = None) -> list[Panel]:
        kept, cells, names = self.recording, self.board.cells, self.board.planes
        over = kept is None or time >= kept.length
        solution = self.solution if over and self.solution else Solution(-1, [], [])
        paid = solution.paid[:: len(solution.paid) // MAX_PAID_MARKS + 1]
        marks = [Mark(node % cells, self.problem.PAID_MARK, "bad") for node in paid] + self._ends()
        if cursor is not None:
            marks.append(Mark(cursor, self.board.marks.get(cursor, "+"), "accent"))
        whole = Panel(kept, time, range(len(names)), "", self._routes(solution.routes), marks)
        whole = replace(whole, deepest=kept.deepest if kept else 0)
        apart = all(names) and not over
        panels = [replace(whole, planes=[i], caption=_(n)) for i, n in enumerate(names) if apart]
        panels = panels or [whole]
        if kept and not over and (popped := kept.last_popped(time)):
            plane, cell = divmod(popped.node, cells)
            glyph = "↓↑"[plane] if len(names) == 2 else "●"
            index = plane if apart else 0
            panels[index] = replace(panels[index], marks=[*marks, Mark(cell, glyph, "text")])
        return panels

    def race_panels(self, race: Race, time: int) -> list[Panel]:
        planes = range(len(self.board.planes))
        deepest = next(iter(race.runners.values())).deepest
        panels = []
        for name, kept in race.runners.items():
            routes = [kept.route] if time >= kept.length and kept.route else []
            if self.solution and time >= kept.length and kept.cost == self.solution.cost:
                routes = self.solution.routes  # as cheap as its own, and tidier
            panel = Panel(kept, time, planes, _(name), self._routes(routes), self._ends())
            panels.append(replace(panel, truth=race.truth, deepest=deepest))
        return panels

    def answer(self) -> str:
        if self.solution is None:
            return "…"
        cost = self.solution.cost
        return _("no way through (-1)") if cost < 0 else self.problem.cost_in_words(cost)

    def title(self, source: str) -> Text:
        name = (f"{self.problem.NAME} ", "accent.bold")
        return Text.assemble(name, f"{fit(source, 24)} ", (self.answer(), "good.bold"))

    def caption(self, camera: Camera) -> str:
        if isinstance(graph := self.problem, Graph01):
            sizes = _(
                "{nodes:,} nodes, {edges:,} edges", nodes=graph.size, edges=len(graph.columns[0])
            )
            return sizes if self.is_network else _("{sizes}: one square a node", sizes=sizes)
        walls, zoom = self.board.walls.count(1), camera.zoom
        sizes = _(
            "{width}×{height}, {walls}",
            width=self.board.width,
            height=self.board.height,
            walls=self.problem.walls_in_words(walls),
        )
        return sizes + (
            _(" · zoom {zoom} · 0 fits", zoom=Fraction(zoom).limit_denominator()) if zoom else ""
        )

    def narration(self, time: int) -> Text:
        if (kept := self.recording) is None or time >= kept.length:
            hint = "" if kept is None else _("  space replays the search")
            return Text.assemble(_("Answer: "), (self.answer(), "good.bold"), (hint, "muted"))
        weight = self.problem.weight
        if (popped := kept.last_popped(time)) is None:
            return Text(_("The deque holds only the start, at distance 0."), "muted")
        where = _(
            "{node} at {distance}",
            node=self.problem.label(popped.node),
            distance=popped.distance * weight,
        )
        if popped.stale:
            return Text(
                _("Skip {where}: stale, a free edge got there for less since.", where=where), "bad"
            )
        fronts, backs = kept.pushes_since_pop(time)
        parts = [(_("{count} on the front (free)", count=fronts), "accent")] if fronts else []
        if backs:
            parts.append((_("{count} on the back (+{weight})", count=backs, weight=weight), "warm"))
        pushes = Text(pgettext("clauses", ", ")).join(Text(*part) for part in parts)
        return Text.assemble(
            _("Pop {where}: ", where=where),
            *((_("push "), pushes) if parts else (_("nothing new"),)),
        )


@dataclass(frozen=True)
class GraphPicture:
    graph: Graph01
    panels: Sequence[Panel]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table]:
        table, count = Table.grid(padding=(0, 1)), len(self.panels)
        width = max(1, (options.max_width + 1) // count - 1)
        height = options.height or options.max_height
        for _panel in self.panels:
            table.add_column(width=width)
        table.add_row(*(_Graph(self.graph, p).draw(width, height, console) for p in self.panels))
        yield table


@dataclass(frozen=True)
class _Graph(Drawing):
    graph: Graph01
    panel: Panel

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        graph, panel, plain = self.graph, self.panel, is_plain(console)
        edges = list(graph.edges())
        states, distances = (each.tolist() for each in panel.states(np.arange(graph.size), 0))
        taken = {(u + 1, v + 1) for route in panel.routes for u, v in pairwise(route)}
        current = [mark.cell + 1 for mark in panel.marks if mark.colour == "text"]
        lines = []
        for u, v, weight in edges:
            ink = "muted" if u not in current else "warm" if weight else "accent"
            ink = "good" if (u, v) in taken and (not weight or (u, v, 0) not in edges) else ink
            lines.append(Line(u, v, ink, str(weight), dotted=bool(weight) and ink == "muted"))
        lines.sort(key=lambda line: line.ink != "muted")
        nodes: dict[int, tuple[str, Ink]] = {}
        notes: dict[int, tuple[str, Ink]] = {}
        for node, (state, distance) in enumerate(zip(states, distances, strict=True), 1):
            start, goal = "s" if node == graph.start else "", "t" if node == graph.goal else ""
            name = f"{start}{goal} {node}".strip()
            chip = node_ink(console, state, distance, panel.deepest)
            sides = {UNSEEN: "  ", SETTLED: "[]", FRONT: "++", BACK: "()", WRONG: "!!"}[state]
            label = sides[0] + name + sides[1] if plain else f" {name} "
            nodes[node] = label, "reverse" if node in current else chip
            if state == BACK and panel.recording:  # its final distance may yet be lower
                distance += bool(panel.recording.front_at[node - 1] < panel.recording.length)
            if state != UNSEEN:
                notes[node] = (
                    f"d={distance * graph.weight}",
                    "bad.bold" if state == WRONG else "gold",
                )
        places = spread_out(graph.size, tuple((u, v) for u, v, _ in edges))
        top = bool(panel.caption)
        canvas = Canvas(width, height)
        network = NetworkPicture(places, lines, nodes, True, notes)
        canvas.paste(network.draw(width, height - top, console), 0, top)
        canvas.put_centred(width // 2, 0, panel.caption, "text.bold")
        return canvas
