"""The inputs that come with nlplab, each named PROBLEM/TITLE."""

from nlplab.assets import ASSETS
from nlplab.engine.contest import find_problem
from nlplab.engine.contest.problem import Problem
from nlplab.engine.files import read_text
from nlplab.engine.messages import _

PUZZLES = ASSETS / "puzzles"


def puzzle_title(file_stem: str) -> str:
    return _(file_stem.replace("-", " "))


def read_puzzle(key: str) -> tuple[Problem, str]:
    """With its title."""
    name, _slash, stem = key.partition("/")
    kind = find_problem(name)
    return kind.read(read_text(PUZZLES / f"{key}.txt"), key), puzzle_title(stem)
