"""What a GPT writes from one prompt and seed, and what it wrote earlier in its training."""

from dataclasses import replace
from typing import NamedTuple, TypeVar

from rich.console import RenderableType
from textual import on
from textual.binding import Binding
from textual.message import Message

from nlplab.engine.decoding.sampling import Sampled, Sampling
from nlplab.engine.inspect.protocols import Samples
from nlplab.engine.labs.gpt.browsing import earlier_samples, samples
from nlplab.engine.messages import N_, _
from nlplab.tui.render.samples import Passage, Passages
from nlplab.tui.render.sampling import KNOBS, TEMPERATURE, TOP_K, TOP_P, Knob
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet, View, lead, notes

Found = TypeVar("Found")
WIDE = 120  # columns from which there is a second box


class SamplerView(ModelView[Samples, Found]):
    """A view with the settings of sampling on its keys. They go along to the next such view."""

    NEEDS, STARTER = Samples, Samples.starter
    BINDINGS = [
        Binding("h", "heat(1)", show=False, tooltip=_("Hotter: a higher temperature")),
        Binding("d", "heat(-1)", show=False, tooltip=_("Cool down: a lower temperature")),
        Binding("n", "narrow(1)", show=False, tooltip=_("Top-k: keep a smaller number of tokens")),
        Binding("w", "narrow(2)", show=False, tooltip=_("Top-p: keep less of the probability")),
        Binding("r", "reseed", show=False, tooltip=_("Other random numbers: the next seed")),
    ]

    sampling = Sampling()

    def take_over(self, previous: View) -> None:
        if isinstance(previous, SamplerView):
            self.sampling = previous.sampling

    def resample(self, sampling: Sampling) -> None:
        self.sampling = sampling
        self.recompute()
        self.redraw()

    def turn(self, knob: Knob, notch: int) -> None:
        if (sampling := knob.set(self.sampling, notch)) != self.sampling:
            self.resample(sampling)

    def knob_controls(self) -> list[Control]:
        return [
            Control("h", _("hotter")),
            Control("d", _("cooler")),
            Control("n", TOP_K.label(self.sampling), TOP_K.name),
            Control("w", TOP_P.label(self.sampling), TOP_P.name),
            Control("r", _("seed {seed}", seed=self.sampling.seed)),
        ]

    def action_heat(self, by: int) -> None:
        notch = TEMPERATURE.notch(self.sampling) + by
        self.turn(TEMPERATURE, max(0, min(len(TEMPERATURE.notches) - 1, notch)))

    def action_narrow(self, number: int) -> None:
        """Past the narrowest, it is off again."""
        self.turn(KNOBS[number], KNOBS[number].notch(self.sampling) - 1)

    def action_reseed(self) -> None:
        self.resample(replace(self.sampling, seed=self.sampling.seed + 1))


class Written(NamedTuple):
    samples: list[Sampled]  # of this seed, then of the next ones
    earlier: dict[int, Sampled]  # of this seed, by step
    about: str


class SamplesView(SamplerView[Written]):
    NAME = N_("samples")
    BINDINGS = [
        Binding("down", "scroll_lines(1)", show=False, tooltip=_("Scroll down")),
        Binding("up", "scroll_lines(-1)", show=False, tooltip=_("Scroll up")),
    ]

    class Wrote(Message):
        """A published model is slow, so its first sample is shown as it grows."""

        def __init__(self, subject: Subject, passage: Passage) -> None:
            super().__init__()
            self.subject, self.passage = subject, passage

    @on(Wrote)
    def _show_so_far(self, event: Wrote) -> None:
        event.stop()
        if self.waiting and self.subject and self.subject.model == event.subject.model:
            self.paint(Sheet([Box(Passages([event.passage]), _("Samples"), _("writing…"))]))

    def compute(self, model: Samples, subject: Subject) -> Written:
        sampling, source = self.sampling, subject.model
        about = _("A small GPT") if source.is_starter else _("A published GPT")
        if source.folder and not source.is_starter:
            about = _("A GPT trained on {data}", data=source.run.config().source.label)
        earlier = earlier_samples(source, subject.text, sampling)
        so_far: list[str] = []

        def show(more: str) -> None:
            so_far.append(more)
            passage = Passage(
                _("seed {seed}", seed=sampling.seed), subject.text, "".join(so_far), current=True
            )
            self.post_message(self.Wrote(subject, passage))

        written = samples(model, subject.text, sampling, None if source.folder else show)
        return Written(written, earlier, about)

    def draw(self, found: Written) -> Sheet:
        first = found.samples[0]
        earlier = [
            Passage(
                _("step {step:,}", step=step),
                each.prompt,
                each.continuation,
                each.ended,
                brief=True,
            )
            for step, each in found.earlier.items()
        ]
        now, title = _passages(found), self.titled(_("Samples"))
        settings = TEMPERATURE.label(first.sampling)
        if earlier and self.size.width >= WIDE:
            before = Box(
                Passages(earlier),
                _("Seed {seed}, earlier in its training", seed=first.sampling.seed),
            )
            boxes = [Box(Passages(now), title, settings), before]
        else:
            now[0] = replace(now[0], label=_("now")) if earlier else now[0]
            boxes = [Box(Passages([*earlier, *now]), title, settings)]
        above = [lead(_("{model} continues your text, a token at a time.", model=found.about))]
        return Sheet(boxes, above, notes(first.notes), self.knob_controls(), tall=not earlier)

    def compare(self, before: Written, after: Written) -> RenderableType:
        return self.beside(Passages(_passages(before)), Passages(_passages(after)))

    def action_scroll_lines(self, by: int) -> None:
        self.main.scroll_relative(y=by, animate=False)


def _passages(found: Written) -> list[Passage]:
    return [
        Passage(
            _("seed {seed}", seed=each.sampling.seed),
            each.prompt,
            each.continuation,
            each.ended,
            current=not n,
        )
        for n, each in enumerate(found.samples)
    ]
