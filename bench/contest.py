"""Whole processes of `nlplab solve` beside the textbook solutions in bench/textbook.

python bench/contest.py [PROBLEM...]     needs g++

An editable install starts more slowly than a wheel, so both sides run in an empty environment with
the wheel installed.
The official tests are timed too if $NLPLAB_DATA has them. Answers are compared on every run.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from random import Random

from nlplab.engine.contest import PROBLEMS, find_problem
from nlplab.engine.contest.problems import dropping_tests, graph01, maze

ROOT = Path(__file__).parent.parent
TEXTBOOK = ROOT / "bench" / "textbook"
OFFICIAL = {
    "tractor": ("usaco-tractor/7.in", "usaco-tractor/9.in"),
    "gravity": ("usaco-gravity/7.in", "usaco-gravity/9.in"),
    "pageant": ("usaco-pageant-silver/I.9",),
    "dropping-tests": ("poj2976-dropping-tests/drop.in",),
}
SKIPPED = {"near corner", "corridor", "apart", "all free", "keep all", "no profit"}  # too easy
GROWING = {  # the generator's limit, and the sizes to set it to
    "dropping-tests": (dropping_tests, "STRESS_CASES", (20, 100)),
    "maze": (maze, "STRESS_SIDE", (1000, 1414, 2000)),
    "graph01": (graph01, "STRESS_EDGES", (250_000, 500_000, 1_000_000)),
}


def install(folder):
    source = folder / "source"
    for part in ("cli", "engine", "tui", "assets"):
        shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns("models"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "install", "-q", "--no-deps"]
    subprocess.run([*pip, f"numpy=={version('numpy')}"], check=True)  # large mazes and graphs
    subprocess.run([*pip, source], check=True)
    subprocess.run(["g++", "-O2", "-o", folder / "tractor", TEXTBOOK / "tractor.cpp"], check=True)


def write_inputs(folder, name):
    kind, inputs = find_problem(name), folder / "inputs" / name
    inputs.mkdir(parents=True)
    module, limit, sizes = GROWING.get(name, (None, "", (0,)))
    for shape in (shape for shape in kind.SHAPES if shape not in SKIPPED):
        for size in sizes if shape in kind.SHAPES[:1] else sizes[-1:]:
            if module:
                setattr(module, limit, size)
            label = f"{shape} {size:07}" if size else shape
            (inputs / label).write_text(kind.generate(Random(7), shape, 1).text())
    for test in OFFICIAL.get(name, ()):
        if (path := Path(os.environ.get("NLPLAB_DATA", "")) / test).exists():
            shutil.copy(path, inputs / f"official {path.name}")


def run(command, path):
    with path.open() as given:
        began = time.perf_counter()
        done = subprocess.run(command, stdin=given, capture_output=True, check=True)
        return (time.perf_counter() - began) * 1000, done.stdout


def compare(folder, name):
    commands = [[folder / "venv/bin/nlplab", "solve", name]]
    commands.append([folder / "venv/bin/python", TEXTBOOK / f"{name}.py"])
    if name == "tractor":
        commands += [[*commands[1], "early"], [folder / "tractor"], [folder / "tractor", "early"]]
    for path in sorted((folder / "inputs" / name).iterdir()):
        rounds = []
        while len(rounds) < 7 and sum(ms for each in rounds for ms, _ in each) < 3000:
            rounds.append([run(command, path) for command in commands])
        answers = {answer for each in rounds for _, answer in each}
        assert len(answers) == 1, (path, answers)
        sides = zip(*rounds, strict=True)
        ours, *peers = (statistics.median(ms for ms, _ in side) for side in sides)
        times = " | ".join(f"{ms:.0f} ({ms / ours:.2f}×)" for ms in peers)
        print(f"| {name} | {path.name} | {ours:.0f} | {times} |", flush=True)


def main(names):
    with tempfile.TemporaryDirectory() as scratch:
        install(folder := Path(scratch))
        print("| Problem | Input | nlplab, ms | Python | stopping early | C++ | stopping early |")
        for name in names or PROBLEMS:
            write_inputs(folder, name)
            compare(folder, name)


if __name__ == "__main__":
    main(sys.argv[1:])
