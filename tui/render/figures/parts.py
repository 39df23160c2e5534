"""Taking a terminal picture apart, into its lines of text and what a figure can plot."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from rich.console import Group, RenderableType
from rich.text import Text

from nlplab.engine.inspect.results import HeadScores
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.attention import Overview
from nlplab.tui.render.comparison import Comparison
from nlplab.tui.render.curve import Curve
from nlplab.tui.render.experiment import ExperimentPicture
from nlplab.tui.render.heatmap import Heatmap, Meaning, Whole
from nlplab.tui.render.induction import AlongTheRun, Heads
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.render.lens import LensPicture
from nlplab.tui.render.run_figure import curve_notes
from nlplab.tui.render.senses import SensesPicture, layer_name
from nlplab.tui.render.syntax import SyntaxPicture, head_grid
from nlplab.tui.render.text import metric_name
from nlplab.tui.render.tree import TreePair, TreePicture
from nlplab.tui.render.word_map import MapPicture


@dataclass(frozen=True)
class Cells:
    """A table. Its first row is the heading."""

    rows: list[list[str]]


@dataclass(frozen=True)
class Titled:
    """A figure leaves the title out, if it leaves the picture out."""

    title: Text
    picture: RenderableType

    def __rich__(self) -> Group:
        return Group(self.title, self.picture)


@runtime_checkable
class Plotted(Protocol):
    """A picture that says itself what its figure should hold."""

    def plots(self) -> list[RenderableType]: ...


Plot = Curve | Heatmap | Overview | LensPicture | MapPicture | TreePicture | Cells
Part = Plot | Text


def has_figure(picture: RenderableType) -> bool:
    return any(isinstance(part, Plot) for part in parts_of(picture))


def parts_of(*pictures: RenderableType) -> Iterator[Part]:
    """From top to bottom. What has no figure, such as a list beside a map, is left out."""
    for picture in pictures:
        match picture:
            case str() | Text():
                if str(picture).strip():
                    yield Text(picture) if isinstance(picture, str) else picture
            case Group():
                yield from parts_of(*picture.renderables)
            case Titled(title, inner):
                if has_figure(inner):
                    yield from parts_of(title, inner)
            case SideBySide(title, one, other_title, other) | TreePair(
                title, one, other_title, other
            ):
                yield from parts_of(Titled(Text(title), one), Titled(Text(other_title), other))
            case Plotted():
                yield from parts_of(*picture.plots())
            case Whole() | Heads():
                yield picture.heatmap
            case AlongTheRun():
                yield from parts_of(picture.scores(), picture.losses())
            case SyntaxPicture(scores):
                yield from _syntax(scores)
            case SensesPicture():
                yield from _senses(picture)
            case Comparison():
                yield from parts_of(picture.curve())
                yield Cells([["", *(each.run.name for each in picture.runs)], *picture.rows()])
                yield from (note for run in picture.runs for note in curve_notes(run))
            case ExperimentPicture() if picture.progress.cells:
                yield from _experiment(picture)
            case Curve():
                yield replace(picture, series=[series.copy() for series in picture.series])
            case _ if isinstance(picture, Plot):
                yield picture


def _senses(picture: SensesPicture) -> Iterator[Part]:
    senses = picture.senses
    values = senses.similarity[picture.layer]
    numbers = [str(n + 1) for n in range(len(senses.sentences))]
    meaning = Meaning(_("sentence"), _("sentence"), _("cosine"))
    if picture.whole:  # in a pane, its box has the title
        yield Text(f"{senses.word} · {layer_name(picture.layer)}")
    yield Heatmap(values, numbers, numbers, low=min(float(values.min()), 0.99), meaning=meaning)
    yield from (Text(f"{n}  {text}", "muted") for n, text in enumerate(senses.sentences, 1))


def _syntax(scores: HeadScores) -> Iterator[Part]:
    yield head_grid(scores)
    rows = [[_("relation"), pgettext("attention", "head"), _("finds"), _("offset"), _("finds")]]
    for each in scores.relations:
        by_head = f"{each.layer + 1}.{each.head + 1}", f"{each.accuracy:.0f}%"
        rows.append([each.label, *by_head, f"{each.offset:+}", f"{each.baseline:.0f}%"])
    yield Cells(rows)


def _experiment(picture: ExperimentPicture) -> Iterator[Part]:
    design, outcome = picture.design, picture.progress.outcome
    yield from (Text(design.claim), Text(picture.conditions(), "muted"))
    if picture.series():
        yield from parts_of(picture.curve())
    yield Cells([[_("mean ± deviation"), *map(metric_name, design.metrics)], *picture.rows()])
    yield Text(_("Verdict: {verdict}", verdict=_(outcome.verdict)))
    yield from (Text(picture.judged_line(each), "muted") for each in outcome.findings)
