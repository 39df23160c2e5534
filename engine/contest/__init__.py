"""Contest algorithms, and one file a problem.

A whole `nlplab solve` takes a few hundredths of a second, and importing `dataclasses` or `typing`
would add a fifth to that. So the files that it loads use plain classes, and import late.
"""

from __future__ import annotations

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import N_, _, join_list, pgettext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nlplab.engine.contest.problem import Problem

SEARCH_PROBLEMS = {
    "tractor": N_("the fewest hay bales to remove (USACO March 2012 Silver, P1849)"),
    "gravity": N_("the fewest flips of gravity (USACO Open 2013 Silver, P2208)"),
    "pageant": N_("the fewest cells that join three spots (USACO November 2011 Silver, P6131)"),
    "maze": N_("the fewest walls to break between S and G"),
    "graph01": N_("the shortest path where each edge costs 0 or one other weight"),
}
RATIO_PROBLEMS = {
    "plan": N_("the connected factories with the best output for their pollution (P1642)"),
    "dropping-tests": N_("the best average after dropping k tests (POJ2976)"),
    "talent": N_("the best talent for weight in a heavy enough team (P4377)"),
    "earthquake": N_("the spanning tree with the best profit an hour (P4951)"),
    "sightseeing": N_("the cycle with the most fun a minute (P2868, POJ3621)"),
}
PROBLEMS = SEARCH_PROBLEMS | RATIO_PROBLEMS
JUDGES_NUMBERS = {  # Luogu's begin with P
    "p1849": "tractor",
    "p2208": "gravity",
    "p6131": "pageant",
    "p1642": "plan",
    "poj2976": "dropping-tests",
    "p4377": "talent",
    "p4951": "earthquake",
    "p2868": "sightseeing",
    "poj3621": "sightseeing",
}


def T_(word: str) -> str:
    """Mark a problem's own word for `term`: a plain `solve` looks up no message until it fails."""
    return word


def term(word: str) -> str:
    """In the user's language, and in a contest's sense: a cow's weight is not a network's."""
    return pgettext("contest", word)


def problem_key(name: str) -> str | None:
    """Our name for a problem, from that name or from a judge's number: P1849, POJ 2976, 2976."""
    if not name.isascii():  # full-width, from a Chinese input method
        import unicodedata

        name = unicodedata.normalize("NFKC", name)
    key = name.lower().replace("_", "-")
    if key in PROBLEMS:
        return key
    number = key.replace("-", "").replace(" ", "")
    if number.startswith("luogu"):
        number = "p" + number.removeprefix("luogu").removeprefix("p")
    spellings = (f"p{number}", f"poj{number}") if number.isdecimal() else (number,)
    return next((JUDGES_NUMBERS[each] for each in spellings if each in JUDGES_NUMBERS), None)


def pane_for(key: str) -> str:
    return "grid" if key in SEARCH_PROBLEMS else "ratio"


def find_problem(name: str) -> type[Problem]:
    if (key := problem_key(name)) is None:
        message = _("No problem is called {name}. There are: {problems}.")
        raise InputError(message.format(name=quoted(name), problems=join_list(PROBLEMS)))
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
    raise InputError(
        _("This is no problem's input. Read as {problem}: {cause}", problem=key, cause=furthest)
    )
