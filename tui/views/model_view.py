"""A view of a model: it asks a question in the background, and draws the answer.

It needs no pane. Mount one anywhere, and call `show` with a model, a text and a moment.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text
from textual.message import Message

from nlplab.engine.data.sources import Source
from nlplab.engine.errors import USER_ERRORS, InputError
from nlplab.engine.hub.names import HUB
from nlplab.engine.inspect.protocols import Heads, OpenModel
from nlplab.engine.messages import _, pgettext
from nlplab.engine.models import excuse, open_model
from nlplab.engine.runs.models import Model
from nlplab.engine.stand_ins import blamed
from nlplab.tui.app import shell_of
from nlplab.tui.render.credit import in_place_of_a_picture
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.views.view import Box, Sheet, View, notes

M = TypeVar("M")
Found = TypeVar("Found")
KEPT_BYTES = 2e8  # of answers, so that going back to a checkpoint does not open it again


@dataclass(frozen=True)
class Subject:
    """What a view is a view of."""

    model: Model
    text: str = ""  # without one, the view takes an example that suits the model
    data: Source | None = None  # a file that the user opened, in place of the model's own data
    off: Heads = frozenset()  # the heads that are switched off

    @property
    def input(self) -> object:
        """What stays the same along a run's checkpoints."""
        return self.model.origin, self.text, self.data


@dataclass(frozen=True)
class Answer(Generic[Found]):
    subject: Subject  # with the example filled in
    found: Found


class ModelView(View, Generic[M, Found]):
    NEEDS: type[M]  # the view applies to any model with this protocol
    ADVICE: ClassVar[str] = ""  # for when it does not
    STARTER: ClassVar[str] = ""  # one to offer then
    TAKES_TEXT: ClassVar[bool] = True
    OWN_TEXT: ClassVar[str] = ""  # what to type, if not the shared sentence; a key too, so N_
    UNIT: ClassVar[str] = pgettext("unit", "step")
    SPEED: ClassVar[float] = 2  # steps a second

    class Steered(Message):
        """The user has changed the view's text or heads from inside it."""

        def __init__(self, subject: Subject) -> None:
            super().__init__()
            self.subject = subject

    def __init__(self) -> None:
        super().__init__()
        self.subject: Subject | None = None
        self.pinned: Model | None = None
        self.moment: int | None = None  # where the stepper goes when the next answer comes
        self.answer: Answer[Found] | None = None
        self.pinned_answer: Answer[Found] | None = None
        self.refusal = ""  # why there is no answer, unless it is still to come
        self.applies = True
        self.excuse_for_faults = ""  # if its choices came from a file, and may make no sense
        self._kept: dict[Model, Answer[Found]] = {}
        self._fresh = True  # no answer has come for this input yet

    # What a subclass fills in.

    def compute(self, model: M, subject: Subject) -> Found:
        """Runs off the UI's thread: it may read the view's choices, but changes nothing."""
        raise NotImplementedError

    def draw(self, found: Found) -> Sheet:
        raise NotImplementedError

    def compare(self, before: Found, after: Found) -> RenderableType:
        """The pinned model beside the current one. Override it to mark the differences."""
        sheets = self.draw(before), self.draw(after)
        left, right = (Group(*sheet.above, sheet.boxes[0].picture) for sheet in sheets)
        return self.beside(left, right)

    def compute_pinned(self, model: M, subject: Subject, current: Found) -> Found:
        """Override it if `compute` chooses an input, which the pinned model must get too."""
        return self.compute(model, subject)

    def example(self, model: M) -> str:
        return model.example() if isinstance(model, OpenModel) else ""

    def asked(self, answer: Answer[Found]) -> str:
        """The input that is on show, for the prompt."""
        return answer.subject.text

    def take(self, found: Found) -> None:
        """An answer has come, and is about to be drawn."""

    def forget(self) -> None:
        """The text, the data or the run is another: drop the choices that belonged to the last."""

    def steps(self, found: Found) -> int:
        return 0

    def first_moment(self, found: Found) -> int | None:
        """None shows the result, with every step still to be taken."""
        return None

    def result_moment(self, found: Found) -> int:
        return self.steps(found)

    def bytes_of(self, found: Found) -> float:
        return 2e6

    # What it gets.

    def show(
        self, subject: Subject, pinned: Model | None = None, moment: int | None = None
    ) -> None:
        last, self.subject = self.subject, subject
        if last is None or last.input != subject.input:
            self._fresh, self.moment = True, None
            self.forget()
        if last is None or self._fresh or (last.off, self.pinned) != (subject.off, pinned):
            self._kept = {}
        self.pinned = pinned
        if moment is not None:
            self.moment = moment
        self._ask()

    def on_unmount(self) -> None:
        self.subject = None  # so that an answer which is still on its way is dropped

    def steer(self, subject: Subject) -> None:
        self.show(subject, self.pinned)
        self.post_message(self.Steered(subject))

    def recompute(self, afresh: bool = False) -> None:
        """A choice that `compute` reads has changed. `afresh` also goes to the first moment."""
        self._kept, self._fresh = {}, self._fresh or afresh
        self._ask()

    def recompute_now(self) -> None:
        """Not in the background, for a quick answer that the next key press must see."""
        if subject := self.subject:
            self._kept = {}
            try:
                self._answered(subject, self._work(subject, self.pinned, self._kept))
            except Exception as error:
                self._failed(subject, error)

    def blank(self) -> None:
        """Until the next answer, so that the last is not taken for it."""
        self.answer, self.refusal, self.applies, self._kept = None, "", True, {}
        self.redraw()

    @property
    def waiting(self) -> bool:
        return self.answer is None and not self.refusal

    @property
    def found(self) -> Found | None:
        return self.answer.found if self.answer else None

    @property
    def caption(self) -> str:
        if self.answer is None:
            return ""
        model = self.answer.subject.model
        if model.folder:
            return _("{name} at step {step:,}", name=model.name, step=model.step)
        folder = Path(model.name.removeprefix(HUB))
        return folder.name if folder.is_absolute() else model.name

    def titled(self, picture: str) -> str:
        return f"{picture} · {self.caption}"

    def beside(self, left: RenderableType, right: RenderableType, change: str = "") -> SideBySide:
        assert self.answer and self.pinned_answer
        before, after = (each.subject.model.label for each in (self.pinned_answer, self.answer))
        return SideBySide(before, left, f"{after}: {change}" if change else after, right)

    def redraw(self) -> None:
        self.set_class(self.answer is None or self.pinned_answer is not None, "plain")
        try:
            sheet = self._sheet(self.answer, self.pinned_answer)
        except Exception as error:
            if self.excuse_for_faults and self.answer and self.subject:
                return self._failed(self.subject, error)
            sheet = Sheet([Box(in_place_of_a_picture(error), _(self.NAME))])
        self.paint(sheet)

    def _sheet(self, answer: Answer[Found] | None, pinned: Answer[Found] | None) -> Sheet:
        if answer is None:
            return Sheet([Box(self._explanation(), _(self.NAME))])
        if pinned is None:
            return self.draw(answer.found)
        both = self.compare(pinned.found, answer.found)
        return Sheet([Box(both, _("Side by side"), _("[ ] moves the right side · k lets go"))])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.applies and super().check_action(action, parameters)

    def _explanation(self) -> RenderableType:
        lines = [*(notes([self.refusal]) or [Text(_("Working…"), "muted")]), Text()]
        if not self.applies and self.ADVICE:
            lines += [Text(self.ADVICE), Text()]
        if not self.applies and self.STARTER:
            offer = _(" opens {starter} instead.", starter=self.STARTER)
            lines.append(Text.assemble(("g", "accent.bold"), offer))
        return Padding(Group(*lines), (1, 2))

    # Asking.

    def _ask(self) -> None:
        if subject := self.subject:
            work = partial(self._work, subject, self.pinned, self._kept)
            done, failed = partial(self._answered, subject), partial(self._failed, subject)
            shell_of(self).background.submit(self, work, done, failed)

    def _work(
        self, subject: Subject, pinned: Model | None, kept: dict[Model, Answer[Found]]
    ) -> tuple[Answer[Found], Answer[Found] | None]:
        if subject.model not in kept:
            while sum(self.bytes_of(each.found) for each in kept.values()) > KEPT_BYTES:
                del kept[next(iter(kept))]
            model = self._open(subject.model)
            filled = replace(subject, text=subject.text or self.example(model))
            kept[subject.model] = Answer(filled, self.compute(model, filled))
        current = kept[subject.model]
        if pinned is None:
            return current, None
        other = replace(current.subject, model=pinned, off=frozenset())
        return current, Answer(other, self.compute_pinned(self._open(pinned), other, current.found))

    def _open(self, model: Model) -> M:
        if model.folder and model.run.config().lab != model.lab:
            raise InputError(
                _("{name} was removed, and its name is now another run's.", name=model.name)
            )
        if reason := excuse(model, self.NEEDS):
            raise _DoesNotApply(reason)
        return open_model(model, self.NEEDS)

    def _answered(
        self, subject: Subject, answers: tuple[Answer[Found], Answer[Found] | None]
    ) -> None:
        if self.subject is None or subject.input != self.subject.input:
            return
        self.answer, self.pinned_answer = answers
        found, stepper = self.answer.found, self.stepper
        self.take(found)
        position: int | None
        if self.moment is not None:
            position = self.moment
        elif self._fresh:
            position = self.first_moment(found)
        elif stepper.on_result:
            position = None
        else:  # the same input: the place stays, and so does the end
            position = stepper.position if stepper.position < stepper.length else self.steps(found)
        stepper.load(self.steps(found), position, self.SPEED if self._fresh else 0, self.UNIT)
        if position is None:
            stepper.position = self.result_moment(found)
        self.moment, self._fresh, self.applies = None, False, True
        self.redraw()
        self.refresh_bindings()

    def _failed(self, subject: Subject, error: Exception) -> None:
        """The picture of the input before must not stay, as if it were this one's."""
        if not isinstance(error := blamed(error), USER_ERRORS):
            if not self.excuse_for_faults:
                raise error
            error = InputError(f"{self.excuse_for_faults} {error!r}")
        if self.subject and subject.input == self.subject.input:
            self.answer, self.refusal = None, str(error)
            self.applies = not isinstance(error, _DoesNotApply)
            self.redraw()
            self.refresh_bindings()


class _DoesNotApply(InputError):
    pass
