"""The app on a real pseudo-terminal: start-up, key latency, and what it costs to leave open.

python bench/app.py [start_up] [while_training] [first_points]

It needs NLPLAB_DATA, Linux and two idle cores.
"""

import os
import statistics
import sys
import time
from contextlib import suppress
from pathlib import Path

import pexpect
from harness import main, nlplab

from nlplab.engine import launch
from nlplab.engine.data.sources import Source
from nlplab.engine.runs.events import History
from nlplab.engine.runs.run import list_runs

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


def spawn(*arguments: str) -> pexpect.spawn:
    environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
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

        started = time.perf_counter()
        child.send("t")
        child.expect_exact("parser-1 at step 0")
        child.expect_exact("steps")  # the curve's axis, once it has a point
        print(f"train key to first point on EWT: {time.perf_counter() - started:.1f} s")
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


def first_points() -> None:
    """From the train key to the first point on the curve, in each pane on its real data."""
    data = Source("multi30k").path()
    panes = {"parser": (), "translator": (str(data),), "bert": (), "vectors": ()}
    for lab, target in panes.items():
        with spawn(*TUI, lab, *target) as child:
            drain(child, 5)
            started = time.perf_counter()
            child.send("t")
            while not (runs := [each for each in list_runs() if each.status.state.alive]):
                drain(child, 0.02)
            while History(runs[0].run.events_path).steps == 0:
                drain(child, 0.02)
            seconds = time.perf_counter() - started
            sent = drain(child, 2 * WATCH) / WATCH / 2000
            print(f"{lab} on {runs[0].config.source.label}: {seconds:.1f} s, then {sent:.1f} KB/s")
            runs[0].run.stop()
            launch.wait(runs[0].run)


if __name__ == "__main__":
    main(start_up, while_training, first_points)
