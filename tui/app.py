"""The app's shell: tabs, footer, help and palette. Panes are loaded when first opened."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.containers import Container
from textual.screen import Screen
from textual.theme import Theme

from nlplab.engine.errors import InputError, RunError
from nlplab.tui.background import Background
from nlplab.tui.panes import PANES
from nlplab.tui.render.text import visible
from nlplab.tui.render.theme import DARK, LIGHT, Palette
from nlplab.tui.widgets.bar import Bar, Item

if TYPE_CHECKING:
    from nlplab.tui.panes.base import Pane

Opener = Callable[["Pane"], object]
SHORT = {"translator": "Trans.", "experiments": "Exp."}  # so that nine tabs fit in 80 columns


def _theme(name: str, palette: Palette) -> Theme:
    return Theme(
        name,
        primary=palette.accent,
        secondary=palette.violet,
        accent=palette.warm,
        warning=palette.warm,
        error=palette.bad,
        success=palette.good,
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        panel=palette.faint,
        dark=palette is DARK,
        variables={"text-muted": palette.muted},
    )


class LabApp(App[InputError | RunError | None]):
    """Exits with the error, if what it was asked to open is refused."""

    TITLE = "nlplab"
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("question_mark", "help", show=False, tooltip="What this picture means"),
        Binding("ctrl+t", "toggle_dark", show=False, tooltip="Light or dark theme"),
        Binding("q,ctrl+c", "quit", show=False, tooltip="Quit; runs go on in the background"),
        *(Binding(str(n), f"pane('{name}')", show=False) for n, name in enumerate(PANES, 1)),
    ]

    def __init__(
        self, pane: str = "parser", opener: Opener | None = None, light: bool = False
    ) -> None:
        super().__init__()
        self.current, self._opener = pane, opener
        self.panes: dict[str, Pane] = {}
        self.background = Background(self.call_later)
        self.running_runs = 0
        self.tabs, self.stage, self.keys = Bar("tabs"), Container(id="stage"), Bar("keys")
        self.animation_level = "none"
        self.register_theme(_theme("nlplab-dark", DARK))
        self.register_theme(_theme("nlplab-light", LIGHT))
        self.theme = "nlplab-light" if light else "nlplab-dark"

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self.stage, self.keys)

    def on_mount(self) -> None:
        self._draw_tabs()
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._draw_keys())
        self.call_after_refresh(self._open_first)
        self.set_interval(2, self.count_runs)
        self.set_interval(1, self._leave_if_hung_up)

    async def _open_first(self) -> None:
        pane = await self._switch(self.current)
        try:
            if self._opener:
                self._opener(pane)
            else:
                with pane.reporting():
                    pane.begin()
        except (InputError, RunError) as error:
            self.exit(error)
        self.count_runs()

    async def _switch(self, name: str) -> "Pane":
        self.current = name
        self._draw_tabs()
        for key, other in self.panes.items():
            other.display = key == name
        if name not in self.panes:
            self.panes[name] = resolve_name(f"nlplab.tui.panes.{name}:{PANES[name].kind}")(name)
            await self.stage.mount(self.panes[name])
        self.panes[name].focus()
        return self.panes[name]

    async def action_pane(self, name: str, target: str | None = None) -> None:
        new = name not in self.panes
        pane = await self._switch(name)
        with pane.reporting():
            if target:
                pane.open_target(target)
            elif new:
                pane.begin()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and len(self.screen_stack) == 1:
            pane = self.panes.get(self.current)
            if pane and pane.is_mounted and pane.route_key(event):
                return
        await super().on_event(event)

    def count_runs(self) -> None:
        from nlplab.engine.runs.run import list_runs

        self.running_runs = sum(each.status.state.alive for each in list_runs())
        self._draw_tabs()

    def _leave_if_hung_up(self) -> None:
        """Without a hang-up signal (nohup, sudo), Textual would spin on the dead terminal."""
        if not self.is_headless and not os.isatty(sys.__stdin__.fileno() if sys.__stdin__ else 0):
            os._exit(0)

    def _draw_tabs(self) -> None:
        tabs = [Item(Text(" nlplab ", "violet.bold"), short=Text(""))]
        for number, (name, entry) in enumerate(PANES.items(), 1):
            brief = SHORT.get(name, entry.title)
            if name == self.current:
                wide, short = (Text(f" {number} {t} ", "selected") for t in (entry.title, brief))
                tabs.append(Item(wide, short=short))
                continue
            wide = Text.assemble((f" {number} ", "accent"), (f"{entry.title} ", "muted"))
            short = Text.assemble((f" {number} ", "accent"), (brief, "muted"))
            tabs.append(Item(wide, partial(self.call_later, self.action_pane, name), short))
        words = " running" if self.size.width >= 110 else ""
        running = Text(f" ● {self.running_runs}{words} " if self.running_runs else "", "good")
        self.tabs.show(tabs, [Item(running, partial(self.call_later, self.action_pane, "runs"))])

    def _bindings_of_pane(self) -> list[Binding]:
        """One for each action that a key would reach now, the pane's own before inherited ones."""
        found: dict[str, Binding] = {}
        for active in self.screen_stack[0].active_bindings.values():
            if active.binding.tooltip and active.node in (self, self.panes.get(self.current)):
                found.setdefault(active.binding.action, active.binding)
        return list(found.values())

    def _draw_keys(self) -> None:
        def item(key: str, label: str, display: str = "") -> Item:
            text = Text.assemble((f" {display or key} ", "accent.bold"), (f"{label} ", "muted"))
            return Item(text, partial(self.simulate_key, key))

        pane = self.panes.get(self.current)
        if pane and self.focused and self.focused is not pane and len(self.screen_stack) == 1:
            self.keys.show([item("enter", "done"), item("escape", "cancel", "esc")])
            return
        shown = [binding for binding in self._bindings_of_pane() if binding.show]
        shown.sort(key=lambda binding: FOOTER_ORDER.get(binding.action.partition("(")[0], 3))
        left = [item(b.key, b.description, self.get_key_display(b)) for b in shown]
        self.keys.show(left, [item("question_mark", "help", "?"), item("q", "quit")])

    def action_help(self) -> None:
        from nlplab.tui.render.help import help_page
        from nlplab.tui.widgets.dialogs import Page

        keys = [(self.get_key_display(each), each.tooltip) for each in self._bindings_of_pane()]
        keys += [(f"1-{len(PANES)}", "Go to a pane"), ("^p", "Search every command")]
        self.push_screen(Page(PANES[self.current].title, help_page(self.current, keys)))

    def action_command_palette(self) -> None:
        from nlplab.tui.widgets.command_search import CommandSearch

        if len(self.screen_stack) == 1:
            self.push_screen(CommandSearch())

    def action_toggle_dark(self) -> None:
        self.theme = "nlplab-light" if self.current_theme.dark else "nlplab-dark"

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if pane := self.panes.get(self.current):
            for binding in self._bindings_of_pane():
                owner = (
                    pane if hasattr(pane, "action_" + binding.action.partition("(")[0]) else self
                )
                run = partial(self.run_action, binding.action, owner)
                yield SystemCommand(binding.tooltip, f"Key: {self.get_key_display(binding)}", run)
        for number, (name, entry) in enumerate(PANES.items(), 1):
            go = partial(self.action_pane, name)
            yield SystemCommand(f"Go to {entry.title}", f"Key: {number}", go)

    def notify(self, message: str, **options: Any) -> None:
        """Messages quote users' text, so they are never markup."""
        options["markup"] = False
        super().notify(visible(message, keep_lines=True), **options)


# A narrow footer keeps its first keys. A pane's own come at 3.
FOOTER_ORDER = {"train": 0, "play": 1, "step": 1, "next_view": 2, "checkpoint": 4, "choose": 5}
FOOTER_ORDER |= {"open": 5, "settings": 6, "film": 7, "pin": 8, "export": 9}
