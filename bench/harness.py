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

os.environ.update(dict.fromkeys((*THREAD_VARIABLES, "RAYON_NUM_THREADS"), "1"))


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


def main(*parts) -> None:
    """Run the parts that the command line names, or all, with runs kept in a scratch folder.

    `part=a,b` passes arguments to a part.
    """
    for folder in ("assets", "cli", "engine", "tui"):  # as installing does, for the peers too
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    known = {part.__name__: part for part in parts}
    with tempfile.TemporaryDirectory() as home:
        os.environ["NLPLAB_HOME"] = home
        for choice in sys.argv[1:] or known:
            name, _, arguments = choice.partition("=")
            if name not in known:
                sys.exit(f"Choose from: {', '.join(known)}")
            print(f"-- {choice}", flush=True)
            known[name](*filter(None, arguments.split(",")))
            sys.stdout.flush()
