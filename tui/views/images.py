"""A two-layer network: what it has learned, where it errs, and its gradients."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding

from nlplab.engine.errors import InputError
from nlplab.engine.labs.images import browsing
from nlplab.engine.labs.images.browsing import Review
from nlplab.engine.labs.images.classifier import Classifier
from nlplab.engine.labs.images.gradient_check import ParameterCheck
from nlplab.engine.labs.images.plane import Plane
from nlplab.engine.messages import N_, _, pgettext
from nlplab.engine.models import open_model
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.models import Model
from nlplab.tui.cycling import following
from nlplab.tui.render import classifier as pictures
from nlplab.tui.render.curve import Series
from nlplab.tui.render.pixels import Gallery
from nlplab.tui.render.plane import PlanePicture
from nlplab.tui.render.progress import SMOOTHING, curve_legend, run_curve
from nlplab.tui.views.confusion import ConfusionView
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Sheet, browse_keys
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.run_panel import SMOOTHINGS

PAGE = 120  # the most tiles that a screen is offered
TABLE_ROWS = 10
NEIGHBOURS = 7


def _turned(start: int, pages: int, count: int, picture: Picture) -> int:
    """Where the page that many on begins, if there is one."""
    gallery = picture.renderable
    size = gallery.shown(*picture.size) if isinstance(gallery, Gallery) else TABLE_ROWS
    return max(0, start + pages * size) if start + pages * size < count else start


def _change(before: Review, after: Review) -> str:
    counts = browsing.fixed_and_broken(before, after)
    if counts is None:
        wording = _("{after:.0%} right, against {before:.0%}")
        return wording.format(after=after.right.mean(), before=before.right.mean())
    message = _("{accuracy:.0%}, {fixed} fixed, {broken} broken")
    return message.format(accuracy=after.right.mean(), fixed=counts[0], broken=counts[1])


class Learned(NamedTuple):
    units: RenderableType  # a page of them
    total: int
    plane: Plane | None  # for a network with two inputs
    review: Review | None  # for a comparison, or the plane's caption


class LearnedView(ModelView[Classifier, Learned]):
    NAME, NEEDS, TAKES_TEXT = N_("learned"), Classifier, False
    BINDINGS = [
        *browse_keys(_("Next page of units"), _("Previous page of units"), _("more")),
        Binding(
            "r",
            "rank",
            pgettext("key", "rank"),
            tooltip=_("Show the strongest hidden units first, or not"),
        ),
    ]
    DEFAULT_CSS = "LearnedView .box.side { width: 40%; }"

    start = 0
    ranked_by: Model | None = None  # units keep their places while checkpoints change

    def forget(self) -> None:
        """A finished run's units are ranked by its last checkpoint."""
        self.start, self.ranked_by = 0, None
        if self.subject and not (run := self.subject.model.run).status().state.alive:
            with suppress(InputError):  # a run that has gone, which `compute` will say
                self.ranked_by = Model.of(run)

    def compute(self, model: Classifier, subject: Subject) -> Learned:
        order = list(range(len(model.network.parameters["b1"])))
        if self.ranked_by and self.ranked_by.origin == subject.model.origin:
            order = open_model(self.ranked_by, Classifier).units_by_strength()
        start, has_plane = min(self.start, len(order) - 1), model.shape == [2]
        size = TABLE_ROWS if len(model.shape) == 1 and not has_plane else PAGE
        units = pictures.units_picture(subject.model, order[start : start + size])
        plane = browsing.plane(subject.model) if has_plane else None
        review = browsing.shown_review(subject.model) if self.pinned or has_plane else None
        return Learned(units, len(order), plane, review)

    def draw(self, found: Learned) -> Sheet:
        place = _("↑↓ {number:,} of {total:,}", number=self.start + 1, total=found.total)
        if self.ranked_by:
            place += _(", by strength")
        if found.plane is None:
            return Sheet([Box(found.units, self.titled(_("First-layer weights")), place)])
        assert found.review
        title = self.titled(_("Boundary"))
        score = _("{share:.0%} of held-out examples right", share=found.review.right.mean())
        boundary = Box(PlanePicture(found.plane), title, score)
        return Sheet([boundary, Box(found.units, _("Hidden units"), place)])

    def compare(self, before: Learned, after: Learned) -> RenderableType:
        change = _change(before.review, after.review) if before.review and after.review else ""
        if before.plane and after.plane:
            hatched = PlanePicture(after.plane, before=before.plane)
            return self.beside(PlanePicture(before.plane), hatched, change)
        return self.beside(before.units, after.units, change)

    def action_browse(self, by: int) -> None:
        if self.found:
            picture = self.pictures[1 if self.found.plane else 0]
            self.start = _turned(self.start, by, self.found.total, picture)
            self.recompute()

    def action_rank(self) -> None:
        if self.subject:
            self.start, self.ranked_by = 0, None if self.ranked_by else self.subject.model
            self.recompute()


class ImageConfusionView(ConfusionView[Classifier, Review]):
    NEEDS = Classifier

    def compute(self, model: Classifier, subject: Subject) -> Review:
        return browsing.shown_review(subject.model)

    def draw(self, found: Review) -> Sheet:
        matrix, rows, about = self.matrix(found)
        inside = pictures.mistakes_picture(found, rows[: TABLE_ROWS * 3], wanted=6)
        return Sheet([matrix, Box(inside, about)])


class MistakesView(ModelView[Classifier, Review]):
    NAME, NEEDS = N_("mistakes"), Classifier
    BINDINGS = browse_keys(_("Next page"), _("Previous page"), _("more"))

    start = 0

    def forget(self) -> None:
        self.start = 0

    def compute(self, model: Classifier, subject: Subject) -> Review:
        return browsing.shown_review(subject.model)

    def draw(self, found: Review) -> Sheet:
        worst = found.worst()
        start = max(0, min(self.start, len(worst) - 1))
        rows = worst[start : start + (PAGE if found.examples.are_images else TABLE_ROWS)]
        message = _("{wrong:,} wrong of {total:,} dev examples, the surest first")
        title = message.format(wrong=len(worst), total=len(found.examples))
        place = _("↑↓ from {start:,}", start=start + 1) if worst else ""
        return Sheet([Box(pictures.mistakes_picture(found, rows), title, place)])

    def compare(self, before: Review, after: Review) -> RenderableType:
        left, right = (self.draw(each).boxes[0].picture for each in (before, after))
        return self.beside(left, right, _change(before, after))

    def action_browse(self, by: int) -> None:
        if self.found:
            self.start = _turned(self.start, by, len(self.found.worst()), self.main)
            self.redraw()


class NearestView(ModelView[Classifier, Box]):
    """The baseline that learns nothing: the most similar training examples vote."""

    NAME, NEEDS = N_("neighbours"), Classifier
    BINDINGS = [
        *browse_keys(_("Next example"), _("Previous example"), _("next")),
        Binding("n", "metric", "L1/L2", tooltip=_("L1 or L2")),
    ]

    number, metric = 0, "l2"

    def compute(self, model: Classifier, subject: Subject) -> Box:
        review, data = browsing.shown_review(subject.model), browsing.data_of(subject.model)
        found = browsing.baseline(subject.model, NEIGHBOURS, self.metric)
        count = len(found.guesses)
        index, right = self.number % count, found.guesses == review.examples.labels[:count]
        title = _(
            "On {count} dev examples: {k} neighbours ({metric}) get {nearest:.0%} right, "
            "the network {network:.0%}",
            count=count,
            k=found.rows.shape[1],
            metric=self.metric.upper(),
            nearest=right.mean(),
            network=review.right[:count].mean(),
        )
        says = _("the network says {guess}", guess=review.classes[review.guesses[index]])
        picture = pictures.neighbours_picture(data, review.examples, found, index)
        return Box(
            picture,
            title,
            _("{says} · ↑↓ {number} of {count}", says=says, number=index + 1, count=count),
        )

    def draw(self, found: Box) -> Sheet:
        return Sheet([found])

    def action_browse(self, by: int) -> None:
        self.number += by
        self.recompute()

    def action_metric(self) -> None:
        self.metric = "l1" if self.metric == "l2" else "l2"
        self.recompute()


class CurvesView(ModelView[Classifier, tuple[Followed, int]]):
    """Its answer is the run, and the step of the checkpoint on show."""

    NAME, NEEDS = N_("curves"), Classifier
    BINDINGS = [Binding("m", "smooth", show=False, tooltip=_("More or less smoothing"))]

    smoothing = SMOOTHING

    def compute(self, model: Classifier, subject: Subject) -> tuple[Followed, int]:
        known = self.found and self.found[0].run == subject.model.run and self.found[0]
        return known or Followed.open(subject.model.run), subject.model.step

    def on_mount(self) -> None:
        self.set_interval(0.5, self._grow)

    def _grow(self) -> None:
        """Curves grow between checkpoints too."""
        if self.found and self.found[0].status.state.alive and self.found[0].refresh():
            self.redraw()

    def draw(self, found: tuple[Followed, int]) -> Sheet:
        followed, step = found
        history, inks = followed.history, {"gradient_1": "good", "gradient_2": "gold"}
        accuracy = run_curve(history, followed.status, "accuracy", self.smoothing)
        cursor = step if step < max(followed.checkpoints, default=0) else None
        accuracy = replace(accuracy, ticks=followed.checkpoints, cursor=cursor, log=False)
        lines = [
            Series(
                history.train.get(name, []),
                ink=ink,
                smooth=self.smoothing,
                band=False,
                name=_("layer {number}", number=name.removeprefix("gradient_")),
            )
            for name, ink in inks.items()
        ]
        legend = Text.assemble(
            _("gradient"), (_(" ── layer 1"), "good"), (_(" ── layer 2"), "gold")
        )
        lengths = replace(accuracy, series=lines, log=True, y_name=_("length of the gradient"))
        sizes = Box(lengths, legend, _("length, log"))
        return Sheet([Box(accuracy, curve_legend("accuracy", history)), sizes])

    def action_smooth(self) -> None:
        self.smoothing = following(self.smoothing, SMOOTHINGS)
        self.redraw()


class GradientCheckView(ModelView[Classifier, list[ParameterCheck]]):
    NAME, NEEDS = N_("gradient check"), Classifier
    BINDINGS = browse_keys(_("Next batch"), _("Previous batch"), _("next"))

    seed = 0

    def compute(self, model: Classifier, subject: Subject) -> list[ParameterCheck]:
        return browsing.gradient_checks(subject.model, seed=self.seed)

    def draw(self, found: list[ParameterCheck]) -> Sheet:
        title, place = (
            self.titled(_("Gradient check")),
            _("↑↓ batch {number}", number=self.seed + 1),
        )
        return Sheet([Box(pictures.checks_picture(found), title, place)])

    def action_browse(self, by: int) -> None:
        self.seed = max(0, self.seed + by)
        self.recompute()
