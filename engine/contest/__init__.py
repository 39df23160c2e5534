"""Contest algorithms, and one file a problem.

A whole `nlplab solve` takes a few hundredths of a second, and importing `dataclasses` or `typing`
would add a fifth to that. So the files that it loads use plain classes, and import late.
"""

from __future__ import annotations

from nlplab.engine.errors import InputError, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nlplab.engine.contest.problem import Problem

SEARCH_PROBLEMS = {
    "tractor": "the fewest hay bales to remove (USACO March 2012 Silver, P1849)",
    "gravity": "the fewest flips of gravity (USACO Open 2013 Silver, P2208)",
    "pageant": "the fewest cells that join three spots (USACO November 2011 Silver, P6131)",
    "maze": "the fewest walls to break between S and G",
    "graph01": "the shortest path where each edge costs 0 or one other weight",
}
RATIO_PROBLEMS = {
    "plan": "the connected factories with the best output for their pollution (P1642)",
    "dropping-tests": "the best average after dropping k tests (POJ 2976)",
    "talent": "the best talent for weight in a heavy enough team (P4377)",
    "earthquake": "the spanning tree with the best profit an hour (P4951)",
    "sightseeing": "the cycle with the most fun a minute (P2868)",
}
PROBLEMS = SEARCH_PROBLEMS | RATIO_PROBLEMS


def find_problem(name: str) -> type[Problem]:
    key = name.lower().replace("_", "-")
    if key not in PROBLEMS:
        raise InputError(f"No problem is called {quoted(name)}. There are: {', '.join(PROBLEMS)}.")
    class_name = key.title().replace("-", "")
    module = __import__(f"{__name__}.problems.{key.replace('-', '_')}", fromlist=[class_name])
    kind: type[Problem] = getattr(module, class_name)
    return kind


def recognise(text: str, name: str) -> list[Problem]:
    """Every problem that this is an input of. With none, the error of the one that got furthest."""
    problems, errors = [], []
    for key in PROBLEMS:
        kind = find_problem(key)
        try:
            if len(text) <= kind.MAX_BYTES:
                problems.append(kind.read(text, name))
        except InputError as error:
            errors.append((error, key))
    if problems:
        return problems
    furthest, key = max(errors, key=lambda each: each[0].line)
    raise InputError(f"This is no problem's input. Read as {key}: {furthest}")
