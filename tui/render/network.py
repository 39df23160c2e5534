"""Nodes and the lines between them. Graphs are spread out by their distances, trees by depth."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from rich.console import Console

from nlplab.tui.render.canvas import Canvas, Drawing, Ink
from nlplab.tui.render.dots import Point, draw_line

Links = tuple[tuple[int, int], ...]
MAX_SPREAD = 48  # nodes of a graph that can still be told apart
ARROWS = "→↘↓↙←↖↑↗"


def _unit(places: Mapping[int, Point]) -> dict[int, Point]:
    points = np.array(list(places.values()), float)
    span = np.ptp(points, axis=0)
    points = np.where(span > 1e-6, (points - points.min(axis=0)) / np.maximum(span, 1e-6), 0.5)
    return {node: (x, y) for node, (x, y) in zip(places, points.tolist(), strict=True)}


@lru_cache(maxsize=8)
def spread_out(size: int, links: Links) -> dict[int, Point]:
    """Stress majorisation: distances on the page follow distances in the graph."""
    hops = np.where(np.eye(size), 0, np.inf)
    for u, v in links:
        hops[u - 1, v - 1] = hops[v - 1, u - 1] = u != v
    for via in range(size):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    weights = (1 - np.eye(size)) / np.maximum(hops, 1) ** 2

    def settle(points: np.ndarray) -> tuple[float, np.ndarray]:
        for _ in range(60):
            apart = points[:, None] - points
            lengths = np.maximum(np.hypot(*apart.T), 1e-9)
            wanted = points + apart * (hops / lengths)[..., None]
            pulled = (weights[..., None] * wanted).sum(1) / (weights.sum(1)[:, None] + 1e-9)
            points = (points + 3 * pulled) / 4
        return float((weights * (lengths - hops) ** 2).sum()), points

    tries = np.random.default_rng(0).normal(size=(4, size, 2))
    points = min(map(settle, tries), key=lambda settled: settled[0])[1]
    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]  # the long way across
    points[:, 0] *= -1 if points[0, 0] > 0 else 1
    return _unit({node: (x, y) for node, (x, y) in enumerate(points.tolist(), 1)})


@lru_cache(maxsize=8)
def hung(links: Links) -> dict[int, Point]:
    """A tree, hung from its middle. Leaves are evenly spaced, and parents over their children."""
    near: dict[int, list[int]] = {}
    for u, v in links:
        near.setdefault(u, []).append(v)
        near.setdefault(v, []).append(u)

    def outwards(root: int) -> tuple[dict[int, int], dict[int, int]]:
        parent, depth, todo = {root: 0}, {}, [(root, 0)]
        while todo:
            node, depth[node] = todo.pop()
            children = [child for child in near[node] if child not in parent]
            parent |= dict.fromkeys(children, node)
            todo += [(child, depth[node] + 1) for child in children]
        return parent, depth

    depth = outwards(links[0][0])[1]
    parent, depth = outwards(max(depth, key=depth.__getitem__))
    root = max(depth, key=depth.__getitem__)
    for _ in range(depth[root] // 2):
        root = parent[root]
    parent, depth = outwards(root)
    across, leaves = dict[int, float](), 0
    for node in reversed(depth):
        below = [across[child] for child in near[node] if parent[child] == node]
        across[node] = (min(below) + max(below)) / 2 if below else (leaves := leaves + 1)
    return _unit({node: (across[node], depth[node]) for node in depth})


def ring(nodes: Sequence[int]) -> dict[int, Point]:
    turn = 2 * math.pi / len(nodes)
    return _unit({n: (-math.cos(i * turn), -math.sin(i * turn)) for i, n in enumerate(nodes)})


@dataclass(frozen=True)
class Line:
    tail: int
    head: int
    ink: str
    label: str = ""
    dotted: bool = False


@dataclass(frozen=True)
class NetworkPicture(Drawing):
    places: Mapping[int, Point]  # each from 0 to 1
    lines: Sequence[Line]  # the later over the earlier
    nodes: Mapping[int, tuple[str, Ink]]  # label and colour
    directed: bool = False
    notes: Mapping[int, tuple[str, Ink]] = field(default_factory=dict)  # beside a node

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, height)
        crowded = len(self.places) * 14 > width * height
        margin, top = (0, 0) if crowded else (2 + 3 * bool(self.notes), height // 14)
        at = {
            node: (
                margin + round(x * (width - 1 - 2 * margin)),
                top + round(y * (height - 1 - 2 * top)),
            )
            for node, (x, y) in self.places.items()
        }
        for line in self.lines:
            draw_line(canvas, at[line.tail], at[line.head], line.ink, 3 if line.dotted else 1)
        for line in () if crowded else self.lines:
            (x0, y0), (x1, y1) = at[line.tail], at[line.head]
            length = math.hypot(x1 - x0, 2 * (y1 - y0))
            if line.label and length > 9 and len(self.lines) * 40 < width * height:
                canvas.put_centred(
                    round(0.55 * x0 + 0.45 * x1), round(0.55 * y0 + 0.45 * y1), line.label, line.ink
                )
            if self.directed and length > 3:
                share = max(0.6, 1 - 4.5 / length)
                arrow = ARROWS[round(math.atan2(2 * (y1 - y0), x1 - x0) * 4 / math.pi) % 8]
                x, y = round(x0 + (x1 - x0) * share), round(y0 + (y1 - y0) * share)
                canvas.put(x, y, arrow, "muted" if line.ink == "faint" else f"{line.ink}.bold")
        for node, (label, ink) in self.nodes.items():
            x, y = at[node]
            if crowded:
                canvas.put(
                    x, y, "○" if ink == "muted" else "•", "muted" if ink == "muted" else "accent"
                )
                continue
            canvas.put_centred(x, y, label, ink)
            if node in self.notes:
                canvas.put(x + len(label) // 2 + 1, y, *self.notes[node])
        return canvas
