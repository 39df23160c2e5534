"""The app on a real pseudo-terminal: start-up, key latency, and what it costs to leave open.

python bench/app.py [start_up] [while_training] [training] [demo]

It needs NLPLAB_DATA, Linux and two idle cores.
"""

import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pexpect
from harness import main, nlplab

from nlplab.engine import launch
from nlplab.engine.data.sources import DEMO
from nlplab.engine.labs import LABS, find_lab
from nlplab.engine.runs.events import History
from nlplab.engine.runs.run import Run, list_runs

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""
TUI = "-m", "nlplab", "tui"
WATCH = 8  # seconds


def spawn(*arguments: str, **variables: str) -> pexpect.spawn:
    environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | variables
    child = pexpect.spawn(sys.executable, list(arguments), dimensions=(40, 120), env=environment)
    child.delaybeforesend, child.maxread = None, 1 << 16
    return child


def seconds_until(text: str, *arguments: str) -> float:
    started = time.perf_counter()
    with spawn(*arguments) as child:
        child.expect_exact(text)
        return time.perf_counter() - started


def drain(child: pexpect.spawn, seconds: float) -> int:
    """The bytes that it sends in that time."""
    total, end = 0, time.perf_counter() + seconds
    while (left := end - time.perf_counter()) > 0:
        with suppress(pexpect.TIMEOUT):
            total += len(child.read_nonblocking(1 << 16, left))
    return total


def cpu_seconds(child: pexpect.spawn) -> float:
    fields = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def start_up() -> None:
    sides = ("painted", "-c", EMPTY_APP), ("Parser", *TUI), ("nsubj", *TUI)
    rounds = [[seconds_until(*side) for side in sides] for _ in range(5)]
    empty, paint, tree = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"first paint {paint:.0f} ms, an empty Textual app {empty:.0f} ms: {paint / empty:.2f}x")
    print(f"first tree {tree:.0f} ms")


def key_latencies(child: pexpect.spawn, keys_and_signs: list[tuple[str, str]]) -> list[float]:
    times = []
    for key, sign in keys_and_signs:
        drain(child, 0.1)
        child.buffer = b""
        started = time.perf_counter()
        child.send(key)
        child.expect_exact(sign)
        times.append(1000 * (time.perf_counter() - started))
    return times


def while_training() -> None:
    with spawn(*TUI) as child:
        child.expect_exact("nsubj")
        drain(child, 2)
        before, sent = cpu_seconds(child), drain(child, WATCH)
        print(f"idle: {(cpu_seconds(child) - before) / WATCH:.1%} of a core, {sent} bytes")

        child.send("t")
        child.expect_exact("parser-1 at step 0")
        child.expect_exact("steps")  # the curve's axis, once it has a point
        print(f"training view: {drain(child, WATCH) / WATCH / 1000:.1f} KB/s")

        # Two moves into the sentence and back: the sign is in the Moves box, not the stepper.
        child.send("\x1b[H")
        times = key_latencies(child, [("\x1b[C", "  1 SHIFT"), ("\x1b[D", "buffer")] * 40)
        p95 = statistics.quantiles(times, n=20)[-1]
        print(f"key to repaint: median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms")
        run = list_runs()[0].run
        watched = run.status()
        run.stop()
        launch.wait(run)
        drain(child, 1)
        keys_and_signs = [("[", "Tree"), ("]", "Tree")]
        key_latencies(child, keys_and_signs)
        times = key_latencies(child, keys_and_signs * 10)
        print(f"to a visited checkpoint: at worst {max(times):.0f} ms")

    nlplab("train", "parser", "--data", "ud-english-ewt", "--steps", watched.step)
    headless = list_runs()[0].status.speed
    print(f"watched: {watched.speed / headless:.0%} of the headless {headless:,.0f} words/s")


def first_point(child: pexpect.spawn, key: str) -> tuple[float, Run]:
    """Seconds from the key until the run that it starts has a point on its curve."""
    started = time.perf_counter()
    child.send(key)
    while not (runs := [each.run for each in list_runs() if each.status.state.alive]):
        drain(child, 0.02)
        if time.perf_counter() - started > 30:
            sys.exit("The key started no run. Is the data in NLPLAB_DATA?")
    while History(runs[0].events_path).steps == 0:
        launch.raise_if_failed(runs[0], runs[0].status())
        drain(child, 0.02)
    return time.perf_counter() - started, runs[0]


def pss(pid: int) -> float:
    """MB held by a process and its children. A page that several hold is shared out."""
    with suppress(OSError):  # the worker may end meanwhile
        own = re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        tasks = Path(f"/proc/{pid}/task").iterdir()
        children = [int(n) for task in tasks for n in (task / "children").read_text().split()]
        return (int(own[1]) / 1024 if own else 0) + sum(map(pss, children))
    return 0


def watch(child: pexpect.spawn, run: Run) -> tuple[float, float]:
    """Until the run ends: the peak PSS, and the KB that the app sends a second."""
    started, peak, sent = time.perf_counter(), 0.0, 0
    while run.status().state.alive:
        peak, sent = max(peak, pss(child.pid)), sent + drain(child, 0.1)
    launch.raise_if_failed(run, run.status())
    return peak, sent / (time.perf_counter() - started) / 1000


def train_twice(lab: str, data: str, seconds: str = "") -> None:
    """With an empty cache, and stopped at the first point. Then again, to the end of the run."""
    with tempfile.TemporaryDirectory() as cache, spawn(*TUI, lab, NLPLAB_CACHE=cache) as child:
        drain(child, 3)
        for keys in ("s", f"{data}\t{seconds}"):
            child.send(keys)
            drain(child, 1)
        first, run = first_point(child, "\r")
        run.stop()
        first_peak, _ = watch(child, run)
        drain(child, 1)
        second, run = first_point(child, "t")
        peak, sent = watch(child, run)
    print(
        f"{lab} on {run.config().source.label}: first point after {first:.1f} s, the second time "
        f"{second:.1f} s; peak PSS {max(first_peak, peak):.0f} MB; {sent:.1f} KB/s",
        flush=True,
    )


def training(*labs: str) -> None:
    """Each lab at its defaults, on its usual data."""
    for lab in labs or LABS:
        train_twice(lab, find_lab(lab).datasets[0])
        if lab == "translator":
            train_twice(lab, "multi30k")


def demo(*labs: str) -> None:
    for lab in labs or LABS:
        train_twice(lab, DEMO, seconds="10")


if __name__ == "__main__":
    main(start_up, while_training, training, on_request=[demo])
