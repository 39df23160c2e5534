"""The lesson on show: its card of text, a line to type in, and the step's view."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widgets import Input

from nlplab.engine.launch import raise_if_failed
from nlplab.engine.lessons import progress
from nlplab.engine.lessons.lesson import Lesson, Setup
from nlplab.engine.lessons.practice import started
from nlplab.engine.lessons.visit import Visit
from nlplab.engine.messages import _
from nlplab.engine.runs.run import Run
from nlplab.tui.lessons import staging
from nlplab.tui.render.lesson import Card
from nlplab.tui.views.ending import EndingView
from nlplab.tui.views.model_view import ModelView
from nlplab.tui.views.view import View
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from nlplab.tui.panes.learn import LearnPane

BESIDE_FROM = 126  # columns that leave a view its 80 beside the card
PATIENCE = 0.3  # seconds


class Player(Container):
    DEFAULT_CSS = """
    Player {
        #card { max-height: 50%; padding: 0 1; }
        #views { height: 1fr; }
        #views > View { dock: top; height: 100%; background: $background; }
        &.beside { layout: horizontal; }
        &.beside #card { width: 30%; min-width: 46; max-width: 64; max-height: 100%; padding: 1 2; }
    }
    """

    def __init__(self, lesson: Lesson, pane: "LearnPane") -> None:
        super().__init__()
        self.lesson, self.pane = lesson, pane
        self.card, self.views = Picture("card", classes=None), Container(id="views")
        self.prompt = Prompt(_("A text of your own"))
        self.prompt.display = False
        self.view: View | None = None
        self.index = progress.step_to_go_on_from(lesson)
        self.visit: Visit | None = None  # None at the ending
        self.ready = False  # the picture is the one that the card speaks of

    def compose(self) -> ComposeResult:
        yield from (self.card, Vertical(self.prompt, self.views))

    def on_mount(self) -> None:
        self.prompt.hint.update(f" {_('i to type your own')} ")
        self.go_to(self.index)
        for name, practice in self.lesson.runs.items():  # while the first step is being read
            with self.pane.reporting():
                started(name, practice)

    # Moving through the lesson.

    def go_to(self, index: int) -> None:
        steps = self.lesson.steps
        self.index, self.visit = index, Visit(steps[index]) if index < len(steps) else None
        progress.record(self.lesson, index)
        self._present()

    @property
    def previous(self) -> int:
        """Where "back" leads: to this step's own start, once the learner has moved on from it."""
        moved_on = self.visit and (self.visit.settled or self.visit.strayed)
        return self.index if moved_on else self.index - 1

    def answer(self, choice: int | None) -> None:
        """None asks to be shown."""
        if (visit := self.visit) and visit.is_open:
            visit.settled = True
            visit.chosen = None if choice is None else visit.step.choices[choice]
            self._present()

    def _present(self) -> None:
        """The card changes with its picture, unless that keeps it waiting."""
        self.ready = False
        self.refresh_bindings()
        self.set_timer(PATIENCE, self._draw_if_waiting)
        self.run_worker(self._bring_picture, exclusive=True)  # type: ignore[arg-type]

    def _draw_if_waiting(self) -> None:
        if not self.ready:
            self.draw_card()

    async def _bring_picture(self) -> None:
        """From wherever it was: a quick key may have cut the last call short."""
        visit = self.visit
        with self.pane.reporting():
            if visit is None:
                await self._put_on(EndingView(self.lesson))
            elif visit.facts is None:
                visit.see_opening(staging.picture_of(await self._stage(visit.step.setup)))
            if visit and visit.settled:
                visit.see_outcome(staging.picture_of(await self._stage(visit.step.reveal)))
        self.ready = True
        self._fill_prompt()
        self.draw_card()

    async def _stage(self, setup: Setup) -> View:
        name, at, step = setup.model.partition("@")
        if name in self.lesson.runs:
            run = await self._trained(name)
            setup = replace(setup, model=f"{run.name}{at}{step}")
        view = staging.make_view(setup)
        await self._put_on(view, setup)
        return view

    async def _trained(self, name: str) -> Run:
        run = started(name, practice := self.lesson.runs[name])
        while (status := run.status()).state.alive:
            note = _("Training it now, for a few seconds: step {step} of {steps}…")
            self.draw_card(note.format(step=status.step, steps=practice.steps))
            await asyncio.sleep(0.1)
        raise_if_failed(run, status)
        return run

    async def _put_on(self, view: View, setup: Setup | None = None) -> None:
        """A new view every time, so that a step is the same however the learner came to it.

        It gets ready under the last one, so that nothing flickers.
        """
        await self.views.mount(view, before=0 if self.views.children else None)
        if self.view is None:
            self._bring_forward(view)
        try:
            if setup:
                await staging.stage(view, setup)
        finally:
            if self.pane.player is self:  # or the learner has left meanwhile
                self._bring_forward(view)

    def _bring_forward(self, view: View) -> None:
        self.view, self.prompt.display = view, staging.takes_text(view)
        self.pane.focus_on(view)
        self.views.remove_children([each for each in self.views.children if each is not view])

    @on(View.Painted)
    def _painted(self) -> None:
        if not (self.ready and self.view):
            return
        self._fill_prompt()
        visit, picture = self.visit, staging.picture_of(self.view)
        is_current = picture["found"] is not None and not self.pane.shell.background.busy
        if not (visit and visit.is_open and is_current):
            return
        with self.pane.reporting():
            if visit.is_done_in(picture):
                visit.settled = visit.did_it = True
                self.view.stepper.play(False)
                self.call_next(self.draw_card)  # even if its results cannot be worked out
                visit.see_outcome(picture)
            elif visit.strayed != visit.strays_in(picture):
                visit.strayed = not visit.strayed
                self.draw_card()

    # The card.

    def on_resize(self) -> None:
        self.draw_card()

    def draw_card(self, note: str = "") -> None:
        width = self.size.width or self.app.size.width
        beside = width >= BESIDE_FROM
        note = "" if self.ready else note or _("Working…")
        card = Card(self.lesson, self.index, self.visit, beside, note)
        self.set_class(beside, "beside")
        self.card.styles.height = "100%" if beside else card.height(width - 2)
        self.card.show(card)
        if beside:  # on a low screen the outline makes way for the newest text
            self.call_after_refresh(self.card.scroll_end, animate=False)
        self.refresh_bindings()

    @on(Picture.Pointed, "#card")
    def _pointed(self, event: Picture.Pointed) -> None:
        if isinstance(card := self.card.renderable, Card) and not event.dragging:
            target = card.target_at(*event.at, self.card.scrollable_content_region.width)
            if isinstance(target, int):
                self.go_to(target)
            elif target:
                self.app.simulate_key(target)

    # The learner's own text.

    def _fill_prompt(self) -> None:
        view = self.view
        if isinstance(view, ModelView) and view.answer and not self.prompt.in_use:
            self.prompt.offer(view.asked(view.answer), _(view.OWN_TEXT) or _("A text of your own"))

    @property
    def is_typing(self) -> bool:
        return self.screen.focused is self.prompt.field

    def route_key(self, event: events.Key) -> bool:
        if not (self.view and self.prompt.display):
            return False
        if self.is_typing and event.key == "escape":
            self.screen.set_focus(self.view)
            self.call_after_refresh(self._fill_prompt)
            return True
        return self.prompt.route_key(event, self.view)

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        if self.view and (text := event.value.strip()):
            with self.pane.reporting():
                staging.show_own_text(self.view, text)
