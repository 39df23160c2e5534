"""Beam search to step through and to steer: its width, penalty, threshold, prefix and reference."""

from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text
from textual.binding import Binding

from nlplab.engine.decoding.results import BeamTrace, Fate, Search
from nlplab.engine.inspect.protocols import Generates
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.cycling import following
from nlplab.tui.render.beam import (
    AttentionStrip,
    BeamTree,
    Path,
    hypothesis_heatmap,
    outcome_lines,
)
from nlplab.tui.render.translations import changed_words
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet, browse_keys, notes
from nlplab.tui.widgets.dialogs import Ask
from nlplab.tui.widgets.picture import Picture

WIDTHS = (1, 2, 3, 4, 5, 8, 12, 20)
PENALTIES = (1.0, 1.5, 0.0, 0.6)
THRESHOLDS = (0.0, 5.0, 2.5, 1.0)
WIDE = 130  # columns from which the selected hypothesis has a heatmap of its own


class BeamView(ModelView[Generates, BeamTrace]):
    NAME, NEEDS = N_("beam"), Generates
    ADVICE = _("A Transformer or LSTM translator does, and so do GPT-2 and T5.")
    BINDINGS = [
        *browse_keys(_("Next hypothesis"), _("Previous hypothesis")),
        Binding("w", "widen(1)", show=False, tooltip=_("A wider beam")),
        Binding("n", "widen(-1)", show=False, tooltip=_("A narrower beam")),
        Binding("a", "next_penalty", show=False, tooltip=_("Next length penalty")),
        Binding("h", "next_threshold", show=False, tooltip=_("Next pruning threshold")),
        Binding("g", "force", show=False, tooltip=_("Force the selected hypothesis, and go on")),
        Binding("y", "ask_prefix", show=False, tooltip=_("Type a prefix to force")),
        Binding("u,backspace", "unforce", show=False, tooltip=_("Stop forcing")),
        Binding("r", "ask_reference", show=False, tooltip=_("See where a reference fell off")),
    ]
    DEFAULT_CSS = "BeamView Picture { overflow-y: hidden; } BeamView .box.side { width: 36%; }"

    search, reference = Search(width=4), ""
    prefix: str | tuple[int, ...] = ()  # as typed, or as the tokens of a hypothesis
    selected: Path = ()

    def compute(self, model: Generates, subject: Subject) -> BeamTrace:
        from nlplab.engine.decoding.trace import trace_search

        generation, prefix = model.generation(subject.text, subject.off), self.prefix
        tokens = tuple(generation.encode(prefix)) if isinstance(prefix, str) else prefix
        return trace_search(generation, replace(self.search, prefix=tokens), self.reference)

    def compute_pinned(self, model: Generates, subject: Subject, current: BeamTrace) -> BeamTrace:
        from nlplab.engine.decoding.trace import trace_search

        # With no prefix: its tokens may mean nothing to another model.
        return trace_search(model.generation(subject.text), self.search, self.reference)

    def forget(self) -> None:
        self.prefix, self.reference = (), ""

    def steps(self, found: BeamTrace) -> int:
        return len(found.steps)

    def first_moment(self, found: BeamTrace) -> int | None:
        if found.verdict and found.verdict.fell_at:
            return found.verdict.fell_at
        return len(found.search.prefix) + 1 if found.search.prefix else None

    def result_moment(self, found: BeamTrace) -> int:
        return len(_best(found))

    def take(self, found: BeamTrace) -> None:
        self.selected = _best(found)

    def stepped(self) -> None:
        """Select the new step's candidate on the way to the winner, or else its best."""
        if self.found:
            self.selected = _best(self.found)
        self.redraw()

    def draw(self, found: BeamTrace) -> Sheet:
        step = max(0, min(self.stepper.position, len(found.steps)) - 1)
        tree = BeamTree(found, step)
        if (path := self.selected[: step + 1]) not in tree.nodes:
            path = found.steps[step][0].tokens
        self.selected, chosen = path, tree.nodes[path]
        rule = _("total = sum of log p · score = total / length^{penalty:g}, end included")
        rule = rule.format(penalty=found.search.length_penalty)
        if chosen.fate is Fate.FINISHED:
            score = found.search.score(chosen.total, len(path))
            rule = _("{rule}: {score:.2f}", rule=rule, score=score)
        start = Text(_("Nothing is written yet. → takes a step, and space plays them."), "muted")
        picture = replace(tree, selected=path) if self.stepper.position else start
        boxes = [Box(picture, self.titled(_("Beam search")), rule)]
        texts = [*outcome_lines(found), *notes(found.notes)]
        for text in texts:
            text.truncate(max(1, self.size.width - 2), overflow="ellipsis")
        lines: list[RenderableType] = [*texts]
        if chosen.attention and self.size.width >= WIDE:
            boxes.append(Box(hypothesis_heatmap(found, path), _("Its attention")))
        elif chosen.attention:
            lines.insert(0, AttentionStrip(found.source, chosen.attention))
        return Sheet(boxes, below=lines, controls=self._controls(), steps=True, tall=True)

    def _controls(self) -> list[Control]:
        threshold = (
            f"{self.search.threshold:g}" if self.search.threshold else pgettext("setting", "off")
        )
        penalty = f"{self.search.length_penalty:g}"
        return [
            Control("w", _("width {width}", width=self.search.width)),
            Control(
                "a",
                _("length penalty {penalty}", penalty=penalty),
                _("penalty {penalty}", penalty=penalty),
            ),
            Control("h", _("threshold {threshold}", threshold=threshold)),
            Control("u", _("unforce"))
            if self.prefix
            else Control("g", _("go on from here"), pgettext("key", "force")),
            Control("y", _("prefix")),
            Control("r", pgettext("key", "reference"), _("ref")),
        ]

    def compare(self, before: BeamTrace, after: BeamTrace) -> RenderableType:
        def ranked(trace: BeamTrace, other: BeamTrace) -> RenderableType:
            rival = other.finished[0].text
            return Group(
                *(
                    Text(f"{each.hypothesis.score:6.2f} ", "muted")
                    + changed_words(rival, each.text)
                    for each in trace.finished
                )
            )

        return self.beside(ranked(before, after), ranked(after, before))

    # Steering.

    def action_widen(self, by: int) -> None:
        width = following(self.search.width, WIDTHS, by)
        self.search = replace(self.search, width=width)
        self.recompute()

    def action_next_penalty(self) -> None:
        penalty = following(self.search.length_penalty, PENALTIES)
        self.search = replace(self.search, length_penalty=penalty)
        self.recompute()

    def action_next_threshold(self) -> None:
        self.search = replace(self.search, threshold=following(self.search.threshold, THRESHOLDS))
        self.recompute()

    def action_force(self) -> None:
        """Go on from the selected candidate, whatever became of it."""
        self.prefix, self.moment = self.selected, len(self.selected) + 1
        self.recompute()

    def action_unforce(self) -> None:
        self.prefix = ()
        self.recompute()

    def action_ask_prefix(self) -> None:
        def take(text: str) -> None:
            self.prefix = text
            self.recompute(afresh=True)

        self.app.push_screen(Ask(_("Prefix"), _("The output must begin with:"), "", take))

    def action_ask_reference(self) -> None:
        def take(text: str) -> None:
            self.reference = text
            self.recompute(afresh=True)

        message = _("The output that you expected. Leave it empty for none.")
        self.app.push_screen(Ask(_("Reference"), message, self.reference, take))

    def action_browse(self, by: int) -> None:
        if isinstance(tree := self.main.renderable, BeamTree):
            paths = [leaf.tokens for leaf in tree.leaves(self.main.size.height)]
            at = paths.index(self.selected) if self.selected in paths else 0
            self.selected = paths[max(0, min(len(paths) - 1, at + by))]
            self.redraw()

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(tree := event.picture.renderable, BeamTree) and not event.dragging:
            leaves = tree.leaves(self.main.size.height)
            rows = tree.rows_shown(leaves, self.main.size.height)
            if 0 < event.at.y <= len(rows):
                self.selected = leaves[rows[event.at.y - 1]].tokens
                self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_browse(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_browse(-1)


def _best(trace: BeamTrace) -> Path:
    return trace.finished[0].hypothesis.tokens
