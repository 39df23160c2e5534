"""From a save to its verdict in `exercise check --watch`, for a right and a wrong answer to each.

python bench/exercises.py [saves=NAME,NAME...]
"""

import re
import subprocess
import sys
import time
from pathlib import Path

from harness import main, scratch

from nlplab.engine.exercises.catalogue import all_sheets
from nlplab.engine.exercises.solutions import standalone

ANSWERS = Path(__file__).parents[1] / "tests" / "exercises" / "answers"


def versions(sheet) -> dict[str, str]:
    source = (ANSWERS / sheet.file_name).read_text("utf-8")
    wrong = re.findall(r"(?m)^def (wrong_\w+)", source)[0]
    right = standalone(sheet.load().plain)
    return {
        "first": right + "\n",
        "right": right,
        "wrong": f"{source}\n{sheet.function} = {wrong}\n",
    }


def verdict_times(sheet) -> dict[str, float]:
    """The first includes starting the command and loading the libraries."""
    file, sources, seconds = scratch() / sheet.file_name, versions(sheet), {}
    file.write_text(sources["first"], "utf-8")
    command = [sys.executable, "-m", "nlplab", "exercise", "check", str(file), "--watch"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, **streams) as watcher:
        for kind, source in sources.items():
            started = time.perf_counter()
            if kind != "first":
                file.write_text(source, "utf-8")
            next(line for line in watcher.stdout if "Waiting for the next save" in line)
            seconds[kind] = time.perf_counter() - started
            time.sleep(0.5)
        watcher.terminate()
    return seconds


def saves(*names: str) -> None:
    sheets, slowest = all_sheets(), 0.0
    for name in names or sheets:
        seconds = verdict_times(sheets[name])
        slowest = max(slowest, seconds["right"], seconds["wrong"])
        print(f"{name:<22}", *(f"{kind} {each:.2f} s " for kind, each in seconds.items()))
    print(f"The slowest verdict after a save: {slowest:.2f} s")


if __name__ == "__main__":
    main(saves)
