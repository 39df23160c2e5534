"""The app's shell: tabs, footer, help and palette. Panes are loaded when first opened."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

from rich.cells import cell_len
from rich.text import Text
from textual import events, on
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import ActiveBinding, Binding
from textual.containers import Container
from textual.dom import DOMNode
from textual.screen import Screen
from textual.theme import Theme

from nlplab.engine.errors import USER_ERRORS, InputError, RunError
from nlplab.engine.messages import CHINESE, ENGLISH, _, language, pgettext
from nlplab.engine.stand_ins import STAND_INS, blamed
from nlplab.tui.background import Background
from nlplab.tui.collector import Collector
from nlplab.tui.cycling import following
from nlplab.tui.input_methods import as_command
from nlplab.tui.panes import PANES
from nlplab.tui.render.credit import stand_ins_line
from nlplab.tui.render.text import visible
from nlplab.tui.render.theme import DARK, LIGHT, Palette
from nlplab.tui.widgets.bar import Bar, Item, key_item
from nlplab.tui.widgets.picture import Lines
from nlplab.tui.widgets.tabs import tab_items
from nlplab.tui.wording import without_options

if TYPE_CHECKING:
    from nlplab.tui.panes.pane import Pane

Opener = Callable[["Pane[Any]"], object]
# A narrow footer keeps its first keys. Any other action comes at 3.
FOOTER_ORDER = {"train": 0, "play": 1, "step": 1, "next_view": 2, "checkpoint": 4, "choose": 5}
FOOTER_ORDER |= {"open": 5, "settings": 6, "film": 7, "pin": 8, "export": 9}
FOOTER_ORDER |= {"go_on": -1, "show_me": -1, "exercise": -1, "go_back": 2, "leave_lesson": 2}
# Each is named in itself, for whoever cannot read the other.
OTHER_LANGUAGE, ITS_NAME = (ENGLISH, "English") if language() == CHINESE else (CHINESE, "中文")


def shell_of(node: DOMNode) -> "LabApp":
    return cast(LabApp, node.app)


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
        Binding("question_mark", "help", show=False, tooltip=_("What this picture means")),
        Binding("ctrl+t", "toggle_dark", show=False, tooltip=_("Light or dark theme")),
        Binding("ctrl+l", "switch_language", show=False, tooltip=f"Language 语言: {ITS_NAME}"),
        Binding("q,ctrl+c", "quit", show=False, tooltip=_("Quit; runs go on in the background")),
        Binding("escape", "dismiss_error", show=False),
        *(
            Binding(tab.key, f"pane('{name}')", show=False)
            for name, tab in PANES.items()
            if tab.key
        ),
    ]

    def __init__(
        self, pane: str = "parser", opener: Opener | None = None, light: bool = False
    ) -> None:
        super().__init__()
        self.current, self._opener = pane, opener
        self.panes: dict[str, Pane[Any]] = {}
        self.background, self.collector = Background(self), Collector()
        self.restarts_in = ""  # a language
        self.running_runs = 0
        self.tabs, self.stage, self.keys = Bar("tabs"), Container(id="stage"), Bar("keys")
        self.error, self._error_text = Lines("error"), ""
        self.own_code = Lines("own-code")
        self.animation_level = "none"
        self.register_theme(_theme("nlplab-dark", DARK))
        self.register_theme(_theme("nlplab-light", LIGHT))
        self.theme = "nlplab-light" if light else "nlplab-dark"

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self.stage, self.own_code, self.error, self.keys)

    def on_mount(self) -> None:
        self._draw_tabs()
        self._draw_error()
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._draw_keys())
        self.call_after_refresh(self._open_first)
        self.set_interval(2, self.count_runs)
        self._draw_own_code()
        self.set_interval(0.5, self._draw_own_code)
        self.set_interval(1, self._leave_if_hung_up)
        self.collector.start()
        self.set_interval(2, self.collector.collect_if_quiet)

    def on_unmount(self) -> None:
        self.collector.stop()

    def on_stepper_moved(self) -> None:
        self.collector.postpone()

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

    async def _switch(self, name: str) -> "Pane[Any]":
        self.current = name
        self._draw_tabs()
        for key, other in self.panes.items():
            other.display = key == name
        if name not in self.panes:
            self.panes[name] = resolve_name(f"nlplab.tui.panes.{name}:{name.title()}Pane")(name)
            await self.stage.mount(self.panes[name])
        self.screen_stack[0].set_focus(self.panes[name].view)
        return self.panes[name]

    async def action_pane(self, name: str, target: str | None = None) -> "Pane[Any]":
        new = name not in self.panes
        pane = await self._switch(name)
        with pane.reporting():
            if target:
                pane.open_target(target)
            elif new:
                pane.begin()
        return pane

    async def action_next_pane(self, by: int) -> None:
        await self.action_pane(following(self.current, list(PANES), by))

    def report(self, error: Exception) -> None:
        """Show the user's kind of error until it is dismissed. Any other is a bug."""
        if not isinstance(error := blamed(error), USER_ERRORS):
            raise error
        self._error_text = visible(without_options(str(error)), keep_lines=True)
        self._draw_error()

    @on(Lines.Pointed, "#error")
    def action_dismiss_error(self) -> None:
        self._error_text = ""
        self._draw_error()
        self.query("#offer").remove()

    def _draw_error(self) -> None:
        line = Text.assemble(("✕ ", "bad.bold"), self._error_text, (_("  esc dismisses"), "muted"))
        self.error.show_lines([line] if self._error_text else [], self.size.width)

    def _draw_own_code(self) -> None:
        self.own_code.show_lines([stand_ins_line()] if STAND_INS else [], self.size.width)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_tabs)
        self.call_after_refresh(self._draw_error)
        self.call_after_refresh(self._draw_keys)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            self.collector.postpone()
        if isinstance(event, events.Key) and not event.is_forwarded and len(self.screen_stack) == 1:
            if not self._is_typing:
                event = as_command(event)
            pane = self.panes.get(self.current)
            if pane and pane.is_mounted and pane.route_key(event):
                return
        await super().on_event(event)

    @property
    def _is_typing(self) -> bool:
        focused = self.screen_stack[0].focused
        return focused is not None and focused.has_class("typed-in")

    def count_runs(self) -> None:
        from nlplab.engine.launch import take_unseen_refusals
        from nlplab.engine.runs.run import list_runs

        if causes := take_unseen_refusals():
            self.report(InputError("\n".join(causes)))
        self.running_runs = sum(each.status.state.alive for each in list_runs())
        self._draw_tabs()

    def _leave_if_hung_up(self) -> None:
        """Without a hang-up signal (nohup, sudo), Textual would spin on the dead terminal."""
        if not self.is_headless and not os.isatty(sys.__stdin__.fileno() if sys.__stdin__ else 0):
            os._exit(0)

    def _draw_tabs(self) -> None:
        go, count = partial(self.call_later, self.action_pane), self.running_runs
        running = _(" ● {count} running ", count=count) if self.size.width >= 140 else f" ●{count}"
        tabs = tab_items([*PANES.values()], self.current, self.size.width - cell_len(running), go)
        self.tabs.show(tabs, [Item(Text(running, "good"), partial(go, "runs"))] if count else [])

    def _keys_now(self) -> list[ActiveBinding]:
        """One for each action that a key would reach now: the view's, the pane's, the app's."""
        found: dict[str, ActiveBinding] = {}
        pane = self.panes.get(self.current)
        owners = (self, pane, pane.view) if pane else (self,)
        for active in self.screen_stack[0].active_bindings.values():
            if active.binding.tooltip and active.node in owners:
                found.setdefault(active.binding.action, active)
        return list(found.values())

    def _draw_keys(self) -> None:
        def item(key: str, label: str, display: str = "") -> Item:
            return key_item(display or key, label, partial(self.simulate_key, key))

        if self._is_typing:
            self.keys.show(
                [item("enter", pgettext("key", "done")), item("escape", _("cancel"), "esc")]
            )
            return
        shown = [active.binding for active in self._keys_now() if active.binding.show]
        shown.sort(key=lambda binding: FOOTER_ORDER.get(binding.action.partition("(")[0], 3))
        left = [item(b.key, b.description, self.get_key_display(b)) for b in shown]
        right = [item("question_mark", _("help"), "?"), item("q", _("quit"))]
        if self.size.width >= 120:
            right.insert(0, item("ctrl+l", ITS_NAME, "^l"))
        self.keys.show(left, right)

    def action_help(self) -> None:
        from nlplab.tui.render.help import help_page
        from nlplab.tui.widgets.dialogs import Page

        keys = [(self.get_key_display(a.binding), a.binding.tooltip) for a in self._keys_now()]
        keys += [
            ("0-9", _("Go to a pane, by the key on its tab")),
            ("^p", _("Search every command")),
        ]
        self.push_screen(Page(_(PANES[self.current].title), help_page(self.current, keys)))

    def action_command_palette(self) -> None:
        from nlplab.tui.widgets.command_search import CommandSearch

        if len(self.screen_stack) == 1:
            self.push_screen(CommandSearch())

    def action_switch_language(self) -> None:
        from nlplab.engine.lessons.progress import put_back_first_offer
        from nlplab.tui.widgets.dialogs import Choose

        def chosen(code: str | None) -> None:
            if code == OTHER_LANGUAGE:
                if self.screen_stack[0].query("#offer"):
                    put_back_first_offer()
                self.restarts_in = code
                self.exit()

        message = "The app restarts. Training goes on; what you drew and did not save is lost.\n"
        message += "应用会重新启动。训练照常进行；画好但未保存的内容会丢失。"
        options = {OTHER_LANGUAGE: ITS_NAME, "": "Cancel 取消"}
        if len(self.screen_stack) == 1:
            self.push_screen(Choose("Language 语言", message, options), chosen)

    def action_toggle_dark(self) -> None:
        self.theme = "nlplab-light" if self.current_theme.dark else "nlplab-dark"

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for owner, binding, _enabled, _tooltip in self._keys_now():
            run = partial(self.run_action, binding.action, owner)
            yield SystemCommand(
                binding.tooltip, _("Key: {key}", key=self.get_key_display(binding)), run
            )
        for entry in PANES.values():
            go = partial(self.action_pane, entry.name)
            yield SystemCommand(
                _("Go to {title}", title=_(entry.title)), _("Key: {key}", key=entry.key), go
            )

    def notify(self, message: str, **options: Any) -> None:
        """Messages quote users' text, so they are never markup."""
        options["markup"] = False
        super().notify(visible(message, keep_lines=True), **options)
