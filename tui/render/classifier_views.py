"""What each view of the Images pane shows of a checkpoint."""

from dataclasses import dataclass, replace
from functools import lru_cache

from rich.console import RenderableType
from rich.text import Text

from nlplab.engine.labs.images import findings
from nlplab.engine.labs.images.classifier import Classifier
from nlplab.engine.models import open_model
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.models import Model
from nlplab.tui.render import classifier as pictures
from nlplab.tui.render.curve import Series
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.render.plane import PlanePicture
from nlplab.tui.render.progress import curve_legend, run_curve

LEARNED, CONFUSION, MISTAKES = "learned", "confusion", "mistakes"
NEIGHBOURS, CURVES, CHECK = "neighbours", "curves", "gradient check"
PAGE = 120  # the most tiles that a screen is offered
TABLE_ROWS = 10
K = 7


@dataclass(frozen=True)
class Box:
    picture: RenderableType
    title: str | Text = ""
    subtitle: str = ""
    count: int = 1  # of the things that ↑↓ go through


@dataclass(frozen=True)
class Look:
    """All that decides what is drawn of a checkpoint."""

    view: str
    start: int = 0  # the first tile, the example, or the gradient check's draw
    ranked_by: Model | None = None  # units keep their places while the checkpoints change
    metric: str = "l2"
    cell: tuple[int, int] | None = None  # of the confusion matrix; None is its worst


def _learned(model: Model, look: Look) -> list[Box]:
    classifier = open_model(model, Classifier)
    order = list(range(len(classifier.network.parameters["b1"])))
    if look.ranked_by and look.ranked_by.folder == model.folder:
        order = open_model(look.ranked_by, Classifier).units_by_strength()
    start = min(look.start, len(order) - 1)
    table = len(classifier.shape) == 1 and classifier.shape != [2]
    units = pictures.units_picture(model, order[start : start + (TABLE_ROWS if table else PAGE)])
    where = f"{model.name} at step {model.step:,}"
    place = f"↑↓ from {start + 1:,} of {len(order):,}" + ", strongest first" * bool(look.ranked_by)
    if classifier.shape != [2]:
        return [Box(units, f"First-layer weights · {where}", place, len(order))]
    boundary = Box(PlanePicture(findings.plane(model)), f"Boundary · {where}")
    return [boundary, Box(units, "Hidden units", place, len(order))]


def _confusion(model: Model, look: Look) -> list[Box]:
    review = findings.review(model)
    row, column = (place % len(review.classes) for place in look.cell or review.worst_cell())
    rows = review.in_cell(row, column)
    grid = replace(pictures.confusion_picture(review), cursor=(row, column))
    inside = pictures.mistakes_picture(review, rows[: TABLE_ROWS * 3], wanted=6)
    title = f"{review.classes[row]} as {review.classes[column]}: {len(rows)}"
    return [Box(grid, "Dev: true class down, guess across"), Box(inside, title)]


def _mistakes(model: Model, look: Look) -> list[Box]:
    review = findings.review(model)
    worst = review.worst()
    start = max(0, min(look.start, len(worst) - 1))
    rows = worst[start : start + (PAGE if review.examples.are_images else TABLE_ROWS)]
    title = f"{len(worst):,} wrong of {len(review.examples):,} dev examples, the surest first"
    place = f"↑↓ from {start + 1:,}" * bool(worst)
    return [Box(pictures.mistakes_picture(review, rows), title, place, len(worst))]


def _neighbours(model: Model, look: Look) -> list[Box]:
    review, found = findings.review(model), findings.baseline(model, K, look.metric)
    count = len(found.guesses)
    index, baseline = min(look.start, count - 1), found.guesses == review.examples.labels[:count]
    picture = pictures.neighbours_picture(findings.data_of(model), review.examples, found, index)
    title = (
        f"On {count} dev examples: {found.rows.shape[1]} neighbours ({look.metric.upper()}) get "
        f"{baseline.mean():.0%} right, the network {review.right[:count].mean():.0%}"
    )
    says = f"the network says {review.classes[review.guesses[index]]}"
    return [Box(picture, title, f"{says} · ↑↓ {index + 1} of {count}", count)]


def _check(model: Model, look: Look) -> list[Box]:
    checks = findings.gradient_checks(model, seed=look.start)
    title = f"Gradient check · {model.name} at step {model.step:,}"
    return [Box(pictures.checks_picture(checks), title, f"↑↓ batch {look.start + 1}", 1000)]


@lru_cache(maxsize=64)
def boxes(model: Model, look: Look) -> list[Box]:
    views = {LEARNED: _learned, CONFUSION: _confusion, MISTAKES: _mistakes}
    return (views | {NEIGHBOURS: _neighbours, CHECK: _check})[look.view](model, look)


def curve_boxes(followed: Followed, smoothing: int, cursor: int | None) -> list[Box]:
    history, inks = followed.history, {"gradient_1": "good", "gradient_2": "gold"}
    accuracy = run_curve(history, followed.status, "accuracy", smoothing)
    accuracy = replace(accuracy, ticks=followed.checkpoints, cursor=cursor)
    lines = [
        Series(history.train.get(name, []), ink=ink, smooth=smoothing, band=False)
        for name, ink in inks.items()
    ]
    legend = Text.assemble("gradient", (" ── layer 1", "good"), (" ── layer 2", "gold"))
    sizes = Box(replace(accuracy, series=lines, log=True), legend, "length, log")
    return [Box(replace(accuracy, log=False), curve_legend("accuracy", history)), sizes]


def side_by_side(pinned: Model, current: Model, look: Look) -> RenderableType:
    before, after = findings.review(pinned), findings.review(current)
    look = look if look.view != CURVES else Look(CONFUSION)
    left, right = (boxes(model, look)[0].picture for model in (pinned, current))
    title = f"{current.label}: {after.right.mean():.0%}"
    if changes := findings.fixed_and_broken(pinned, current):
        fixed, broken = changes
        title += f", {fixed} fixed, {broken} broken"
        if isinstance(right, PlanePicture):
            right = replace(right, before=findings.plane(pinned))
        elif look.view == CONFUSION:
            left, right = (
                pictures.confusion_picture(before),
                pictures.confusion_picture(after, before),
            )
    return SideBySide(f"{pinned.label}: {before.right.mean():.0%} of dev right", left, title, right)
