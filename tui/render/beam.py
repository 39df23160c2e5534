"""Beam search as a tree of hypotheses, one step at a time, and what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from nlplab.engine.decoding.results import BeamTrace, Candidate, Fate, Output
from nlplab.engine.messages import _, pgettext
from nlplab.engine.wrapping import padded
from nlplab.tui.render.attention import meaning_of
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.heatmap import Heatmap, window
from nlplab.tui.render.text import visible
from nlplab.tui.render.theme import heat_level, heat_shade, heat_style, is_plain

Path = tuple[int, ...]
FATES = {
    Fate.KEPT: (_("● kept"), "accent"),
    Fate.FINISHED: (_("■ finished"), "good"),
    Fate.PRUNED: (_("✕ pruned"), "muted"),
    Fate.BEHIND: (_("✕ threshold"), "warm"),
}
FIGURES_WIDTH = 28
MAX_PIECE = 14


def candidates_by_path(trace: BeamTrace) -> dict[Path, Candidate]:
    return {each.tokens: each for step in trace.steps for each in step}


def _shared(one: Path, other: Path) -> int:
    """How many tokens two paths begin with alike, when neither is the start of the other."""
    return next(n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)


@dataclass(frozen=True)
class BeamTree(Drawing):
    """One row for each candidate of the step, and for earlier hypotheses while there is room."""

    trace: BeamTrace
    step: int  # from 0
    selected: Path | None = None
    whole: bool = False  # the step's candidates, however many, and no others

    @cached_property
    def nodes(self) -> dict[Path, Candidate]:
        return candidates_by_path(self.trace)

    def leaves(self, height: int) -> list[Candidate]:
        """In the tree's order: where paths part, the one with the best hypothesis comes first."""
        leaves = list(self.trace.steps[self.step])
        past = [each for step in reversed(self.trace.steps[: self.step]) for each in step]
        if not self.whole:
            ended = [each for each in past if each.fate is Fate.FINISHED]
            ended.sort(key=lambda each: -self.trace.search.score(each.total, len(each.tokens)))
            leaves = ended[:1] + leaves + ended[1 : max(1, height - 1 - len(leaves))]
        rank: dict[Path, int] = {}

        def add(leaf: Candidate) -> None:
            for length in range(1, len(leaf.tokens) + 1):
                rank.setdefault(leaf.tokens[:length], len(rank))

        for leaf in leaves:
            add(leaf)
        for each in past:  # dead ends: kept once, but none of their children were
            room = not self.whole and len(leaves) < height - 1
            if room and each.fate is Fate.KEPT and each.tokens not in rank:
                add(each)
                leaves.append(each)
        return sorted(leaves, key=lambda c: [rank[c.tokens[: n + 1]] for n in range(len(c.tokens))])

    def rows_shown(self, leaves: list[Candidate], height: int) -> range:
        at = next((row for row, leaf in enumerate(leaves) if leaf.tokens == self.selected), None)
        return window(len(leaves), len(leaves) if self.whole else height - 1, 0, at)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        leaves = self.leaves(height)
        rows = self.rows_shown(leaves, height)
        starts = self._columns(leaves)
        room = max(8, width - FIGURES_WIDTH)
        # The newest tokens stay in sight, so the oldest columns go first.
        for first in range(self.step + 1):
            cut = self._cut_labels(leaves, first)
            shift = starts[first] - max(map(cell_len, cut.values()))
            if starts[-1] - shift <= room:
                break
        right = min(room, starts[-1] - shift)
        tree = Canvas(right, len(rows))
        self._draw_paths(tree, leaves, [x - shift for x in starts], cut, rows.start)
        ended = self._told_apart([each.tokens for each in leaves if len(each.tokens) <= first])
        for y, row in enumerate(rows):
            if (path := leaves[row].tokens) in ended:  # to the left of what is shown
                last = [self.nodes[path[: n + 1]].piece for n in range(len(path))][-3:]
                tree.put(0, y, ended[path] + " ".join(last), self._ink(path, set()))
        canvas = Canvas(width, len(rows) + 1)
        canvas.paste(tree, 0, 1)
        canvas.put(0, 0, _("step {step:,}", step=self.step + 1), "muted")
        canvas.put(right, 0, _("  log p   total"), "muted")
        if unseen := len(leaves) - len(rows):
            canvas.put(right + 17, 0, _("↕ {count} more", count=unseen), "warm")
        for y, row in enumerate(rows, 1):
            self._draw_figures(canvas, right, y, leaves[row])
        return canvas

    def _cut_labels(self, leaves: list[Candidate], first: int) -> dict[Path, str]:
        """What stands for each beginning that is out of sight."""
        cut = list(
            dict.fromkeys(each.tokens[:first] for each in leaves if len(each.tokens) > first)
        )
        return self._told_apart(cut) if first else {(): ""}

    def _told_apart(self, paths: list[Path]) -> dict[Path, str]:
        """Different labels: the last piece or two at which each parts from others, or a number."""

        def label(path: Path, most: int) -> str:
            forks = sorted({_shared(path, other) for other in paths if other != path})[-most:]
            return "".join(f"…{fit(self.nodes[path[: n + 1]].piece, 9)}" for n in forks) + "… "

        for most in (1, 2):
            labels = {path: label(path, most) for path in paths}
            if len(set(labels.values())) == len(paths):
                return labels
        return {path: f"{number}{label(path, 1)}" for number, path in enumerate(paths, 1)}

    def _columns(self, leaves: list[Candidate]) -> list[int]:
        """Where each step's column starts, and where the last ends. Each begins with a joint."""
        starts = [0]
        for length in range(1, self.step + 2):
            paths = {leaf.tokens[:length] for leaf in leaves if len(leaf.tokens) >= length}
            widest = max(cell_len(fit(self.nodes[path].piece, MAX_PIECE)) for path in paths)
            starts.append(starts[-1] + widest + 3)
        return starts

    def _draw_paths(
        self,
        canvas: Canvas,
        leaves: list[Candidate],
        starts: list[int],
        cut: dict[Path, str],
        top: int,
    ) -> None:
        first = len(next(iter(cut)))
        row_of: dict[Path, int] = {}
        children: dict[Path, list[Path]] = {}
        for row, leaf in enumerate(leaves):
            for length in range(1, len(leaf.tokens) + 1):
                if (path := leaf.tokens[:length]) not in row_of:
                    row_of[path] = row - top
                    children.setdefault(path[:-1], []).append(path)
        living = {
            each.tokens[:length]
            for each in self.trace.steps[self.step]
            if each.fate is Fate.KEPT
            for length in range(self.step + 2)
        }
        for parent, paths in children.items():
            if len(parent) < first:
                continue
            x, rows = starts[len(parent)], [row_of[path] for path in paths]
            canvas.put(0, rows[0], cut.get(parent, ""), "muted")
            for y in range(max(0, rows[0]), min(canvas.height, rows[-1])):
                canvas.put(x, y, "│", "faint")
            for path, y in zip(paths, rows, strict=True):
                joint = "─┬└├"[2 * (y > rows[0]) + (y < rows[-1])]
                canvas.put(x, y, joint + " ", "faint")
                label = fit(self.nodes[path].piece, MAX_PIECE)
                end = canvas.put(x + 2, y, label, self._ink(path, living))
                if path in children:
                    canvas.put(end + 1, y, "─" * (starts[len(path)] - end - 1), "faint")

    def _ink(self, path: Path, living: set[Path]) -> str:
        if path == self.selected:
            return "selected"
        if len(path) <= len(self.trace.search.prefix):
            return "violet.bold"
        if self.selected and self.selected[: len(path)] == path:
            return "accent.bold"
        if self.nodes[path].fate is Fate.FINISHED:
            return "good"
        return "text" if path in living else "muted"

    def _draw_figures(self, canvas: Canvas, x: int, y: int, leaf: Candidate) -> None:
        word, ink = FATES[leaf.fate]
        if leaf.fate is Fate.KEPT and len(leaf.tokens) <= self.step:
            word, ink = _("· dead end"), "muted"
        canvas.put(x, y, f"{leaf.log_probability:7.2f} {leaf.total:7.2f}  {word}", ink)


@dataclass(frozen=True)
class AttentionStrip:
    """The source on one line, each token coloured by the attention that it got."""

    source: list[str]
    weights: list[float]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        peak = int(np.argmax(self.weights))
        labels = [fit(token, MAX_PIECE) for token in self.source]
        first = 0
        while (
            first < peak and cell_len("  ".join(labels[first : peak + 3])) > options.max_width - 12
        ):
            first += 1
        line = Text.assemble(
            (_("looks at  …") if first else _("looks at  "), "muted"), no_wrap=True
        )
        for label, weight in zip(labels[first:], self.weights[first:], strict=True):
            level = heat_level(weight)
            if is_plain(console):
                line.append(f"{heat_shade(level)}{label} ")
            else:
                line.append(f" {label} ", heat_style(level))
        line.truncate(options.max_width, overflow="ellipsis")
        yield line


def hypothesis_heatmap(trace: BeamTrace, path: Path) -> Heatmap:
    """What each token of one hypothesis attended to."""
    nodes = candidates_by_path(trace)
    along = [nodes[path[: n + 1]] for n in range(len(path))]
    weights = np.array([each.attention for each in along], np.float32)
    cursor = len(along) - 1, int(weights[-1].argmax())
    pieces = [each.piece for each in along]
    return Heatmap(weights, pieces, trace.source, cursor=cursor, meaning=meaning_of("cross"))


def outcome_lines(trace: BeamTrace) -> list[Text]:
    def line(name: str, output: Output, ink: str) -> Text:
        cut = _(" (cut at the length limit)") if output.hypothesis.cut else ""
        score = f"{output.hypothesis.score:6.2f}  "
        return Text.assemble(
            (padded(name, 9), ink), (score, "muted"), visible(output.text), (cut, "warm")
        )

    lines = [line(_("beam {width}", width=trace.search.width), trace.finished[0], "good.bold")]
    lines.append(line(_("greedy"), trace.greedy, "muted"))
    if verdict := trace.verdict:
        lines.append(line(pgettext("key", "reference"), verdict.reference, "violet"))
        if verdict.fell_at:
            piece = visible(verdict.pieces[verdict.fell_at - 1])
            fate = _("Fell off at step {step}, on {piece}.", step=verdict.fell_at, piece=piece)
        else:
            fate = _("It finished, and lost.")
        lines.append(
            {
                "": Text(_("The search found the reference."), "good"),
                "search": Text(
                    _("{fate} Search error: it scores above the winner.", fate=fate), "warm"
                ),
                "model": Text(_("{fate} Model error: the winner scores higher.", fate=fate), "bad"),
            }[verdict.error]
        )
    return lines


def whole_trace(trace: BeamTrace) -> RenderableType:
    """Every step, for printing."""
    steps = [BeamTree(trace, step, whole=True) for step in range(len(trace.steps))]
    rule = _(
        "score = total / length^{penalty:g}; the end token counts",
        penalty=trace.search.length_penalty,
    )
    parts = [part for step in steps for part in (step, Text())]
    return Group(*parts, *outcome_lines(trace), Text(rule, "muted"))
