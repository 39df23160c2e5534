import gc
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["NLPLAB_LANG"] = "en"  # before any import asks for a message, which settles it

from nlplab.engine.errors import InputError
from nlplab.engine.launch import wait
from nlplab.engine.machine import THREAD_VARIABLES
from nlplab.engine.runs.run import list_runs
from nlplab.tui.capture import screen_rows
from nlplab.tui.render.theme import DARK, make_console

SHARED_DATA = Path(os.environ.get("NLPLAB_DATA") or Path(__file__).parents[2] / "shared" / "data")

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own runs and cache, sees no real data, and leaves no worker behind."""
    monkeypatch.setenv("NLPLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NLPLAB_CACHE", str(tmp_path / "cache"))
    for variable in ("NLPLAB_DATA", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLORTERM", "truecolor")
    yield tmp_path / "home"
    for listing in list_runs():
        with suppress(InputError):
            listing.run.stop()
            wait(listing.run)


@pytest.fixture(scope="session")
def in_process():
    """Stands in for `launch._spawn`: the run is trained here, with no worker."""
    from nlplab.engine import worker

    def train(run):
        try:
            worker.train(run)
        finally:
            gc.unfreeze()
            gc.enable()

    return train


@pytest.fixture
def real_data(monkeypatch):
    """The folder of real data sets, with NLPLAB_DATA set. The test is skipped without it."""
    if not SHARED_DATA.is_dir():
        pytest.skip("no real data")
    monkeypatch.setenv("NLPLAB_DATA", str(SHARED_DATA))
    return SHARED_DATA


@pytest.fixture
def nlplab():
    """Run the real command, check its exit status, and return the finished process."""

    def run(*arguments, input="", status=0):
        command = [sys.executable, "-m", "nlplab", *map(str, arguments)]
        done = subprocess.run(
            command, input=input, capture_output=True, encoding="utf-8", timeout=240
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def drawn():
    """A renderable as lines of text."""

    def draw(renderable, width=80, height=24, colour=True):
        console = make_console(
            DARK, width=width, height=height, color_system="truecolor" if colour else None
        )
        lines = console.render_lines(renderable, console.options.reset_height(), pad=False)
        return ["".join(segment.text for segment in line).rstrip() for line in lines]

    return draw


class User:
    """Drives the app as a person would."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def pane(self):
        return self.app.panes[self.app.current]

    @property
    def view(self):
        return self.pane.view

    @property
    def screen(self):
        return "\n".join(row.text for row in screen_rows(self.app))

    async def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await self.pilot.pause(0.02)

    async def settle(self):
        await self.pilot.pause()
        await self.until(
            lambda: self.app.current in self.app.panes and not self.app.background.busy
        )
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def choose(self, name):
        """Put the view of this name on show."""
        self.pane.select(next(kind for kind in self.pane.VIEWS if name == kind.NAME))
        await self.settle()

    async def type(self, text):
        """Replace the text of the focused field, and press enter."""
        self.app.focused.value = text
        await self.press("enter")


@pytest.fixture
def user_of():
    """For an app that something else runs: `user_of(app, pilot)`."""
    return User


@pytest.fixture
def open_app():
    """`async with open_app("parser") as user:`"""
    from nlplab.tui.app import LabApp

    @asynccontextmanager
    async def opened(pane, target=None, size=(80, 24)):
        app = LabApp(pane, target and (lambda each: each.open_target(str(target))))
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(app, pilot)
            await user.settle()
            yield user

    return opened
