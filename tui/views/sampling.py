"""Sampling a token at a time: turn the settings, step back, and choose another token."""

from dataclasses import dataclass, replace

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding

from nlplab.engine.decoding.results import BeamTrace
from nlplab.engine.decoding.sampling import Sampled, Sampling, distribution
from nlplab.engine.inspect.protocols import Samples
from nlplab.engine.labs.gpt.browsing import beam_of
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.sampling import DrawPicture
from nlplab.tui.render.writing import Rivals, Writing, rival_lines
from nlplab.tui.views.model_view import Subject
from nlplab.tui.views.samples import WIDE, SamplerView
from nlplab.tui.views.view import Box, Control, Sheet, notes
from nlplab.tui.widgets.picture import Picture

LENGTH, PUBLISHED_LENGTH = 100, 24  # tokens


@dataclass(frozen=True)
class Traced:
    model: Samples
    sampled: Sampled
    kept: tuple[int, ...]
    beam: BeamTrace


class SamplingView(SamplerView[Traced]):
    """A change holds from the token on show onwards, so the text before it stays."""

    NAME, UNIT = N_("sampling"), pgettext("unit", "token")
    BINDINGS = [
        Binding(
            "down", "choose(1)", show=False, tooltip=_("Choose the next likeliest token instead")
        ),
        Binding("up", "choose(-1)", show=False, tooltip=_("Choose a likelier token instead")),
        Binding("u,backspace", "undo", show=False, tooltip=_("Draw every token afresh")),
    ]
    DEFAULT_CSS = """
    SamplingView Picture { overflow-y: hidden; }
    SamplingView .box.side { width: 38%; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.kept: tuple[int, ...] = ()  # the first tokens, which are not drawn again
        self.chosen: set[int] = set()  # the places of those that the user chose
        self.changed_at = 0  # until the next answer comes, nothing after this place is known

    def compute(self, model: Samples, subject: Subject) -> Traced:
        return _trace(model, subject, self.sampling, self.kept)

    def compute_pinned(self, model: Samples, subject: Subject, current: Traced) -> Traced:
        """Our tokens mean nothing to another run."""
        same_run = subject.model.origin == current.model.model.origin
        return _trace(model, subject, current.sampled.sampling, current.kept if same_run else ())

    def forget(self) -> None:
        self.kept, self.chosen, self.changed_at = (), set(), 0

    def steps(self, found: Traced) -> int:
        return len(found.sampled.draws)

    def first_moment(self, found: Traced) -> int:
        return 1

    def bytes_of(self, found: Traced) -> float:
        return 2e7 + sum(draw.logits.nbytes for draw in found.sampled.draws)

    # Drawing.

    def _place(self, found: Traced) -> int:
        return max(0, min(self.stepper.position, self.steps(found)) - 1)

    def _is_stale(self, found: Traced) -> bool:
        """The rest is being written again, in the background."""
        changed = (found.sampled.sampling, found.kept) != (self.sampling, self.kept)
        return changed and not self.pinned

    def _is_known(self, found: Traced) -> bool:
        """Whether the answer still holds for all that comes before the token on show."""
        return not self._is_stale(found) or self._place(found) <= self.changed_at

    def _writing(self, found: Traced) -> Writing | None:
        at, sampled, stale = self._place(found), found.sampled, self._is_stale(found)
        if not self._is_known(found):
            return None
        kept = self.kept if stale else found.kept
        stages = distribution(sampled.draws[at].logits, self.sampling)
        drawn = stages.token_at(number := self.sampling.random_numbers(at + 1)[at])
        token = kept[at] if at < len(kept) else drawn
        tokens = [*sampled.tokens[:at], token] if stale else sampled.tokens

        def label(candidate: int) -> str:
            if candidate == token and not stale:  # what follows tells which character it begins
                return sampled.draws[at].label
            return found.model.label(candidate, tokens[:at])

        picture = DrawPicture(stages, self.sampling, label)
        if self.stepper.position:
            picture = replace(picture, token=token, random_number=number)
        chosen = {place for place in self.chosen if place < len(kept)}
        spelt = found.model.spell(tokens)
        return Writing(sampled.prompt, spelt, self.stepper.position and at + 1, chosen, picture)

    def draw(self, found: Traced) -> Sheet:
        if writing := self._writing(found):
            main = Box(writing, self.titled(_("Sampling")), self._verdict(found, writing.step))
        else:
            main = Box(Text(_("Writing…"), "muted"), self.titled(_("Sampling")))
        boxes, below = [main], notes(found.sampled.notes)
        if self.size.width >= WIDE:
            sampled = None if self._is_stale(found) else found.sampled
            rivals = Rivals(found.beam, self._place(found), sampled, found.model.spell)
            boxes.append(Box(rivals, _("Beam search, from the same prompt")))
        elif self.size.height >= 16:
            below[:0] = rival_lines(found.beam)[:1]
        choice = Control("u", _("undo")) if self.kept else Control("down", _("choose"))
        return Sheet(boxes, (), below, [choice, *self.knob_controls()], steps=True, tall=True)

    def _verdict(self, found: Traced, step: DrawPicture) -> str:
        if step.token is None or step.random_number is None:
            return _("→ draws a token")
        drawn = step.stages.token_at(step.random_number)
        if self._place(found) in self.chosen:
            return _("your choice; the number fell on {token}", token=step.label(drawn))
        if drawn != step.token:
            return _("kept from before; the number now falls on {token}", token=step.label(drawn))
        return _("the random number fell on {token}", token=step.label(drawn))

    def compare(self, before: Traced, after: Traced) -> RenderableType:
        return self.beside(self._writing(before) or "", self._writing(after) or "")

    # Steering.

    def resample(self, sampling: Sampling) -> None:
        self._go_on(sampling, choice=())

    def _go_on(self, sampling: Sampling, choice: tuple[int, ...]) -> None:
        """Keep the tokens before the one on show, and write the rest again."""
        if (found := self.found) and self._is_known(found):
            at = self._place(found)
            self.kept, self.changed_at = (*found.sampled.tokens[:at], *choice), at
            self.chosen = {place for place in self.chosen if place < at}
            if choice:
                self.chosen.add(at)
            self.stepper.play(False)
            self.stepper.seek(at + 1)
            if at + 1 == self.stepper.length:  # or the stepper would follow the new end
                self.moment = at + 1
        super().resample(sampling)

    def action_choose(self, by: int) -> None:
        if self.found and not self.pinned and (writing := self._writing(self.found)):
            step = writing.step
            rank = 0 if step.rank is None else max(0, min(step.possible - 1, step.rank + by))
            self._go_on(self.sampling, (int(step.stages.tokens[rank]),))

    def action_undo(self) -> None:
        self.forget()
        self.changed_at = -1
        super().resample(self.sampling)

    def point(self, event: Picture.Pointed) -> None:
        if not isinstance(writing := event.picture.renderable, Writing):
            return
        (x, y), (width, height) = event.at, event.picture.size
        top = writing.text_height(width, height) + (height >= Writing.GAP_FROM)
        place = x, y - top, width, height - top
        if turned := writing.step.notch_under(*place):
            self.turn(*turned)
        elif event.dragging:
            return
        elif (token := writing.step.token_under(*place)) is not None:
            self._go_on(self.sampling, (token,))
        elif (position := writing.position_under(x, y, width, height)) is not None:
            self.stepper.seek(position)


def _trace(model: Samples, subject: Subject, sampling: Sampling, kept: tuple[int, ...]) -> Traced:
    length = LENGTH if subject.model.folder else PUBLISHED_LENGTH
    sampled = model.sample(subject.text, sampling, length, kept, trace=True)
    return Traced(model, sampled, kept, beam_of(subject.model, subject.text))
