"""What the benchmarks share. Import it first: it limits NumPy and torch to one thread."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

from nlplab.engine.machine import THREAD_VARIABLES
from nlplab.engine.versions import replacing

os.environ.update(dict.fromkeys((*THREAD_VARIABLES, "RAYON_NUM_THREADS"), "1"), NLPLAB_LANG="en")


def python(*arguments: object) -> str:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def nlplab(*arguments: object):
    """Run the real command, and return what it prints with --json."""
    return json.loads(python("-m", "nlplab", *arguments, "--json"))


def timed(work, *arguments: object):
    """(seconds, result)"""
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def gain(function, work, *arguments: object) -> float:
    """How many times as fast `work` usually is as through `function`'s plain version."""

    def least_time() -> float:
        return min(timeit.repeat(lambda: work(*arguments), timer=time.process_time, number=1))

    usual = least_time()
    with replacing({function: function.plain}):
        return least_time() / usual


def scratch() -> Path:
    return Path(os.environ["NLPLAB_HOME"])


def main(*speeds, scores=(), on_request=()) -> None:
    """Run the parts that the command line names, with runs and a cache in a scratch folder.

    `part=a,b` passes arguments to a part. `speeds` stands for the parts that need an idle machine,
    and `scores` for those that need only a core of their own. The default is both.
    """
    for folder in ("assets", "cli", "engine", "tui"):  # as installing does, for the peers too
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    known = {part.__name__: part for part in (*speeds, *scores, *on_request)}
    groups = {"speeds": speeds, "scores": scores}
    choices = []
    for choice in sys.argv[1:] or groups:
        choices += [part.__name__ for part in groups[choice]] if choice in groups else [choice]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(NLPLAB_HOME=home, NLPLAB_CACHE=str(Path(home) / "cache"))
        for choice in choices:
            name, _, arguments = choice.partition("=")
            if name not in known:
                sys.exit(f"Choose from: {', '.join([*groups, *known])}")
            print(f"-- {choice}", flush=True)
            known[name](*filter(None, arguments.split(",")))
            sys.stdout.flush()
