"""The inputs that come with nlplab, each named PROBLEM/TITLE."""

from nlplab.assets import ASSETS
from nlplab.engine.contest import find_problem
from nlplab.engine.contest.problem import Problem
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import read_text
from nlplab.engine.messages import _

PUZZLES = ASSETS / "puzzles"


def puzzle_title(file_stem: str) -> str:
    return _(file_stem.replace("-", " "))


def read_puzzle(key: str) -> tuple[Problem, str]:
    """With its title."""
    name, _slash, stem = key.partition("/")
    kind = find_problem(name)
    if (path := PUZZLES / f"{key}.txt") not in PUZZLES.glob("*/*.txt"):
        raise InputError(_("No puzzle is called {name}.", name=quoted(key)))
    return kind.read(read_text(path), key), puzzle_title(stem)
