"""The Grid pane on a real pseudo-terminal of 120×40 in true colour: bytes sent, and keys answered.

python bench/contest_panes.py [PROBLEM FILE]...     default: the 42,083-bale test, from NLPLAB_DATA
"""

import os
import statistics
import sys
import time
from bisect import bisect_left
from pathlib import Path

import pexpect


def listen(app, seconds, quiet=None):
    """When each piece of output came, and its size. It ends early after a `quiet` gap."""
    heard, deadline = [], time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        try:
            size = len(app.read_nonblocking(1 << 16, quiet if quiet and heard else left))
            heard.append((time.monotonic(), size))
        except pexpect.TIMEOUT:
            break
    return heard


def busiest_second(heard):
    times = [when for when, _ in heard]
    return max(sum(n for _, n in heard[i : bisect_left(times, t + 1)]) for i, t in enumerate(times))


def delays(app, keys):
    """From each key to the end of the repaint, in milliseconds."""
    found = []
    for key in keys:
        app.send(key)
        sent = time.monotonic()
        found += [1000 * (when - sent) for when, _ in listen(app, 0.5, quiet=0.08)[-1:]]
    return f"{statistics.median(found):.0f} / {max(found):.0f}"


def measure(problem, path):
    environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    arguments = ["-m", "nlplab", "solve", problem, path, "--animate"]
    began = time.monotonic()
    with pexpect.spawn(sys.executable, arguments, dimensions=(40, 120), env=environment) as app:
        app.delaybeforesend = app.delayafterread = None
        app.expect("pause")
        ready = time.monotonic() - began
        listen(app, 0.5)
        app.send("+")
        sent = busiest_second(listen(app, 7.5))
        app.send("\x1b[F")
        listen(app, 0.5)
        seeking = delays(app, ",,,,,,,,,,.....")
        app.send("v")  # the race is recorded now, which on a large input takes a while
        listen(app, 0.3)
        zooming = delays(app, "z0z0z0")
        app.send("q")
    print(f"| {Path(path).name} | {ready:.1f} | {sent / 1000:.0f} | {seeking} | {zooming} |")


if __name__ == "__main__":
    print("| Input | Launch to playing, s | Busiest second, KB | Seek, ms | Zoom in a race, ms |")
    given = sys.argv[1:] or ["tractor", f"{os.environ['NLPLAB_DATA']}/usaco-tractor/9.in"]
    for problem, path in zip(given[::2], given[1::2], strict=True):
        measure(problem, path)
