"""Fine-tuning: what is about to be learnt, and what a fine-tuned model predicts."""

from dataclasses import dataclass, replace
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from nlplab.engine.data.catalogue import DataSet, catalogue
from nlplab.engine.data.report import data_name, split_name
from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.inspect.protocols import OpenModel
from nlplab.engine.labs import Lab
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.browsing import Browsed, browse_examples
from nlplab.engine.labs.finetune.plan import CutExample, Plan, plan_run
from nlplab.engine.messages import N_, _, join_list
from nlplab.engine.settings import describe
from nlplab.tui.render.confusion import TextMistakes, class_scores_picture
from nlplab.tui.render.intake import IntakePicture
from nlplab.tui.render.layout import stacked
from nlplab.tui.render.predictions import prediction_picture
from nlplab.tui.render.text import visible
from nlplab.tui.views.confusion import ConfusionView
from nlplab.tui.views.model_view import Answer, ModelView, Subject
from nlplab.tui.views.view import Box, Sheet, browse_keys, notes
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.wording import without_options

if TYPE_CHECKING:
    from nlplab.engine.labs.finetune.mistakes import TextReview

ROOMY_WIDTH, ROOMY_HEIGHT = 120, 34  # of the plan: for a second box, and for the whole report


@dataclass(frozen=True)
class TrainingPlan:
    """What `t` would train: the form's values, with `data` among them."""

    lab: Lab
    values: dict[str, str]


class Planned(NamedTuple):
    base: str
    plan: Plan
    missing: DataSet | None  # the chosen data, if the demo stands in for it until it is downloaded
    example: str  # a text that suits the model on show


class PlanView(ModelView[OpenModel, Planned]):
    NAME, NEEDS, TAKES_TEXT = N_("plan"), OpenModel, False

    plan: TrainingPlan | None = None

    def compute(self, model: OpenModel, subject: Subject) -> Planned:
        assert self.plan
        lab, values = self.plan.lab, self.plan.values
        known = catalogue().get(values["data"])
        missing = known if known and not known.find() else None
        source = Source.named(DEMO if missing else values["data"], values.get("encoding", "utf-8"))
        settings = {key: values[key] for key in values.keys() & describe(lab.settings).keys()}
        plan = plan_run(source, settings)
        return Planned(plan.base or values.get("base", lab.starter), plan, missing, subject.text)

    def draw(self, found: Planned) -> Sheet:
        warnings = [] if found.missing else notes(found.plan.report.warnings)
        return Sheet(self._boxes(found), [self._steps(found)], warnings, tall=True)

    def _boxes(self, found: Planned) -> list[Box]:
        report = found.plan.report
        report = replace(report, warnings=[], notes=list(map(without_options, report.notes)))
        if self.size.height < ROOMY_HEIGHT:  # so that the examples are in sight
            report = replace(report, files=[], guesses=[], notes=[])
        title = _("Meanwhile, the demo data") if found.missing else _("What it will learn from")
        boxes = [Box(IntakePicture(report), title)]
        if found.plan.examples and self.size.width >= ROOMY_WIDTH:
            examples = stacked(map(_cut_example, found.plan.examples))
            boxes.append(Box(examples, _("In the base's pieces, with what it is to answer")))
        return boxes

    def _steps(self, found: Planned) -> Table:
        report = found.plan.report
        sizes = join_list(
            _("{count:,} {split}", count=count, split=split_name(split))
            for split, count in report.counts.items()
        )
        data = _(
            "{data}: {task}; {sizes}", data=data_name(report.data), task=_(report.task), sizes=sizes
        )
        if found.missing:
            data = _("{name}: not here yet, so t offers to fetch it", name=found.missing.name)
        steps = Table.grid(padding=(0, 2))
        steps.add_column(no_wrap=True)
        steps.add_column(min_width=40)
        steps.add_column(no_wrap=True)
        for step, value, keys in (
            (_("1 Base"), Text(visible(found.base)), _keys(o=_("a run"), j=_("published"))),
            (_("2 Data"), Text(visible(data)), _keys(o=_("a file"), d=_("a data set"))),
            (
                _("3 Train"),
                Text(_("Press t to fine-tune it."), "good.bold"),
                _keys(s=_("settings")),
            ),
        ):
            steps.add_row(Text(step, "accent.bold"), value, keys)
        return steps


def _cut_example(example: CutExample) -> Group:
    line = Text()
    for number, pieces in enumerate(example.texts):
        if number:
            line.append("|| ", "muted")
        for piece, ink in zip(pieces, cycle(("", "accent")), strict=False):
            line.append(f"{visible(piece)} ", ink)
    return Group(
        line, Text(f"→ {visible(example.target)}", "good", no_wrap=True, overflow="ellipsis")
    )


def _keys(**labels: str) -> Text:
    parts = (Text.assemble((key, "accent.bold"), (f" {to}", "muted")) for key, to in labels.items())
    return Text("  ").join(parts)


class PredictView(ModelView[Predicts, Browsed]):
    NAME, NEEDS = N_("predict"), Predicts
    OWN_TEXT = N_("A text to label, or two with || between them")
    ADVICE = _("Press ^f to teach it one: classes, tags, sentence pairs or answers to questions.")
    BINDINGS = browse_keys(_("Next dev example"), _("Previous dev example"), _("next"), across=True)

    number = 0

    def example(self, model: Predicts) -> str:
        return ""  # a dev example, with its gold answer

    def compute(self, model: Predicts, subject: Subject) -> Browsed:
        return browse_examples(model, subject.text, self.number)

    def compute_pinned(self, model: Predicts, subject: Subject, current: Browsed) -> Browsed:
        return current.asked_of(model)

    def asked(self, answer: Answer[Browsed]) -> str:
        return answer.found.as_typed

    def draw(self, found: Browsed) -> Sheet:
        picture = prediction_picture(found.prediction, with_text=True, other=found.gold_tags)
        box = Box(picture, f"{found.task} · {self.caption}", f"↑↓ {found.place}")
        return Sheet([box], _gold_line(found), notes(found.notes))

    def compare(self, before: Browsed, after: Browsed) -> RenderableType:
        def side(own: Browsed, other: Browsed) -> RenderableType:
            picture = prediction_picture(own.prediction, with_text=True, other=other.prediction)
            return Group(*_gold_line(own), picture)

        return self.beside(side(before, after), side(after, before))

    def action_browse(self, by: int) -> None:
        self.number += by
        if self.subject and self.subject.text:
            self.steer(replace(self.subject, text=""))
        else:
            self.recompute()


class TextConfusionView(ConfusionView[Predicts, "TextReview"]):
    NEEDS = Predicts
    DEFAULT_CSS = "TextConfusionView .box.side { width: 62%; }"

    def make_pictures(self) -> list[Picture]:
        return [*super().make_pictures(), Picture(classes="box")]

    def compose_pictures(self) -> ComposeResult:
        yield from (Horizontal(*self.pictures[:2]), self.pictures[2])

    def compute(self, model: Predicts, subject: Subject) -> "TextReview":
        from nlplab.engine.labs.finetune.mistakes import review

        return review(subject.model)

    def draw(self, found: "TextReview") -> Sheet:
        matrix, rows, about = self.matrix(found)
        rows.sort(key=lambda row: -found.confidence[row])
        table = class_scores_picture(found.by_class(), bar_width=max(0, self.size.width - 90) // 2)
        scores = Box(table, self.caption, _(found.about))
        boxes = [matrix, scores, Box(TextMistakes(found, rows[:100]), about)]
        return Sheet(boxes, tall=True, footnotes=[f"{self.caption} · {_(found.about)}"])


def _gold_line(found: Browsed) -> list[Text]:
    if found.gold is None:
        return []
    right, gold = found.gold
    mark = ("✓ ", "good") if right else ("✕ ", "bad")
    return [Text.assemble(mark, (_("gold: {gold}", gold=visible(gold)), "muted"))]
