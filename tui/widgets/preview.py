"""What a lab makes of some data, before it trains: for any lab, drawn from the intake's report."""

import asyncio
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from nlplab.engine.data.report import DataReport
from nlplab.engine.data.sources import Source
from nlplab.engine.labs import Lab
from nlplab.engine.messages import _, pgettext
from nlplab.engine.picks import ENCODING, Picks
from nlplab.engine.preview import Unreadable
from nlplab.engine.settings import label_of
from nlplab.tui.cycling import following
from nlplab.tui.render.preview import PreviewPicture, UnreadablePicture
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.bar import Bar, Item
from nlplab.tui.widgets.dialogs import Choose, Dialog
from nlplab.tui.widgets.picker import Picker
from nlplab.tui.widgets.picture import Picture

MAX_PICKERS = 8
SETTLE = 0.12  # seconds: a key that is held down starts no process
MORE_SETTINGS = "settings"
WAITING = _(
    "\nAll of it is read, so that the counts are true. You need not wait: t trains at once."
)
Act = Callable[[dict[str, str]], object]


class Preview(Dialog[str]):
    """Closes with MORE_SETTINGS if the user wants the whole form; `picks` holds what they chose."""

    BINDINGS = [
        Binding("up,shift+tab", "move(-1)", show=False),
        Binding("down,tab", "move(1)", show=False),
        Binding("left", "turn(-1)", show=False),
        Binding("right", "turn(1)", show=False),
        Binding("enter", "list_choices", show=False),
        Binding("backspace,delete", "pick('')", show=False),
        Binding("pageup", "scroll(-1)", show=False),
        Binding("pagedown,space", "scroll(1)", show=False),
        Binding("g", "take_offer", show=False),
        Binding("s", "more_settings", show=False),
        Binding("t", "train", show=False),
        Binding("q", "dismiss", show=False),
    ]

    def __init__(self, lab: Lab, data: str, settings: Mapping[str, str], train: Act) -> None:
        """`settings` are those that were chosen elsewhere. `train` gets the picks."""
        super().__init__(Path(data).name or data, "")
        self.lab, self.data, self.train = lab, data, train
        self.picks = Picks(lab, settings)
        self.answer: DataReport | Unreadable | None = None
        self.reading, self.waited = True, 0  # seconds
        self.current = ""  # the setting that the arrow keys change
        self.pickers = [Picker() for _row in range(MAX_PICKERS)]
        self.picture, self.keys = Picture(classes=None), Bar(classes="keys")

    def compose(self) -> ComposeResult:
        with self.frame():
            yield from (*self.pickers, self.picture, self.keys)

    def on_mount(self) -> None:
        self._read(after=0)
        self.set_interval(1, self._tick)

    def _tick(self) -> None:
        if self.reading:
            self.waited += 1
            self._draw()

    # Reading.

    def _read(self, after: float = SETTLE) -> None:
        async def read() -> None:
            await asyncio.sleep(after)
            settings = self.picks.given | self.picks.picked
            source = Source(self.data, settings.pop(ENCODING, "utf-8"))
            self._take(await _ask_process(self.lab.name, source, settings))

        self.reading, self.waited = True, 0
        self._draw()
        self.run_worker(read, exclusive=True)  # type: ignore[arg-type]

    def _take(self, answer: DataReport | Unreadable) -> None:
        self.answer, self.reading = answer, False
        self.picks.learn(answer)
        if self.current not in self.picks.guesses:
            wanted = answer.setting if isinstance(answer, Unreadable) else self.picks.offer_for
            self.current = wanted or next(iter(self.picks.guesses), "")
        self._draw()

    # Drawing.

    def _draw(self) -> None:
        guesses = list(self.picks.guesses.values())
        for index, picker in enumerate(self.pickers):
            picker.display = index < len(guesses)
            if picker.display:
                guess = guesses[index]
                remark = self._remark(guess.setting)
                picker.present(guess, remark, current=guess.setting == self.current)
        if isinstance(self.answer, DataReport):
            self.picture.show(PreviewPicture(self.answer), self._status())
        elif self.answer:
            self.picture.show(UnreadablePicture(self.answer), self._status())
        else:
            self.picture.show(Text(WAITING, "muted"), self._status())
        self.call_after_refresh(self._draw_keys)  # by when it is known whether there is more

    def _remark(self, setting: str) -> Text:
        if isinstance(self.answer, Unreadable) and self.answer.setting == setting:
            return Text("" if self.reading else _("pick one"), "warm")
        return Text(_(self.picks.origin(setting)), "muted")

    def _status(self) -> Text:
        if self.reading and self.waited > 1:
            return Text(_(" reading… {seconds} s ", seconds=self.waited), "warm")
        if self.reading:
            return Text(_(" reading… "), "warm")
        if isinstance(self.answer, DataReport):
            return Text(f" {visible(_(self.answer.task))} ", "good.bold")
        return Text(_(" cannot be read yet "), "bad.bold")

    def _draw_keys(self) -> None:
        def item(key: str, label: str, action: str, ink: str = "muted") -> Item:
            text = Text.assemble((f"{key} ", "accent.bold"), (f"{label}  ", ink))
            return Item(text, lambda: self.call_later(self.run_action, action))

        left = [item("t", pgettext("key", "train"), "train", "text.bold")] if self.may_train else []
        if self.picks.offer_for and not self.reading:
            offer = _("take that {setting}", setting=label_of(self.picks.offer_for))
            left.append(item("g", offer, "take_offer", "warm.bold"))
        if self.picks.guesses:
            left.append(item("↑↓←→", _("pick"), "turn(1)"))
        left.append(item("s", _("settings"), "more_settings"))
        if self.current in self.picks.picked:
            left.append(item("del", _("unpick"), "pick('')"))
        if self.picture.max_scroll_y:
            left.append(item("pgdn", _("scroll"), "scroll(1)"))
        self.keys.show(left, [item("esc", _("close"), "dismiss")])

    # Keys and clicks.

    @property
    def may_train(self) -> bool:
        """Also while it is reading: the run reads for itself, and would refuse what is wrong."""
        return self.reading or isinstance(self.answer, DataReport)

    def action_train(self) -> None:
        if self.may_train:
            self.attempt(lambda: self.train(self.picks.picked), self._refused)

    def _refused(self, cause: str) -> None:
        self.notify(cause, severity="error")

    def action_more_settings(self) -> None:
        self.dismiss(MORE_SETTINGS)

    def action_move(self, by: int) -> None:
        if names := list(self.picks.guesses):
            self.current = following(self.current, names, by)
            self._draw()

    def action_turn(self, by: int) -> None:
        if self.current:
            self.action_pick(self.picks.neighbour(self.current, by))

    def action_pick(self, choice: str) -> None:
        """An empty choice leaves it to the intake again."""
        if self.current and choice != self.picks.picked.get(self.current, ""):
            self.picks.pick(self.current, choice)
            self._read()

    def action_list_choices(self) -> None:
        if guess := self.picks.guesses.get(self.current):
            dialog = Choose(label_of(guess.setting), "", {each: each for each in guess.choices})
            self.app.push_screen(
                dialog, lambda choice: self.action_pick(choice) if choice else None
            )

    def action_take_offer(self) -> None:
        if self.picks.offer_for:
            self.current = self.picks.offer_for
            self.action_pick(self.picks.offer)

    def action_scroll(self, pages: int) -> None:
        self.picture.scroll_relative(y=pages * max(1, self.picture.size.height - 2), animate=False)

    @on(Picker.Picked)
    def _clicked(self, event: Picker.Picked) -> None:
        if event.setting in self.picks.guesses:
            self.current = event.setting
            self._draw()
            if event.choice is None:
                self.action_list_choices()
            else:
                self.action_pick(event.choice)


async def _ask_process(*arguments: object) -> DataReport | Unreadable:
    """`try_preview`, in a process that is killed if this is cancelled."""
    command = sys.executable, "-P", "-m", "nlplab.engine.preview"
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
    except OSError as error:
        return Unreadable(_("The reader could not be started: {error}", error=error))
    try:
        output, errors = await process.communicate(pickle.dumps(arguments))
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode:
        last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_words or _("the memory may have run out.")
        return Unreadable(_("Reading it failed: {cause}", cause=cause))
    answer: DataReport | Unreadable = pickle.loads(output)
    return answer
