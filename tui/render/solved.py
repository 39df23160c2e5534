"""A contest problem's finished picture, outside the app."""

from rich.console import Group, RenderableType

from nlplab.engine.contest.bfs import drain
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.ratio import RatioProblem
from nlplab.engine.contest.searching import SearchProblem
from nlplab.engine.contest.study import study
from nlplab.engine.exercises.contest.solving import recorded
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.render.search import Scene
from nlplab.tui.render.study import search_page
from nlplab.tui.render.viewport import Camera


def solved_picture(problem: Problem, source: str, search: str) -> RenderableType:
    """Of an input with many cases, the first."""
    if isinstance(problem, SearchProblem):
        scene = Scene.of(problem, source)
        kept, solution = drain(recorded(problem))
        scene = Scene(problem, scene.board, solution or drain(problem.solving()), kept)
        return Group(scene.title(source), scene.picture(scene.search_panels(kept.length), Camera()))
    assert isinstance(problem, RatioProblem)
    found = drain(study(problem, problem.cases[0]))
    page = search_page(found, search, len(found.probes[search]))
    rows = [
        SideBySide(str(left_title), left, str(right_title), right)
        for (left, left_title), (right, right_title) in (page.top, page.bottom)
    ]
    return Group(*rows, page.words)
