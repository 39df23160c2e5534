"""A contest problem's search, step by step, outside the app."""

from rich.console import Group, RenderableType

from nlplab.engine.contest.bfs import drain
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.ratio import RatioProblem
from nlplab.engine.contest.searching import SearchProblem
from nlplab.engine.contest.study import study
from nlplab.engine.exercises.contest.solving import recorded
from nlplab.tui.render.animation import Reel
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.render.search import Scene
from nlplab.tui.render.study import search_page
from nlplab.tui.render.viewport import Camera


def solving_reel(problem: Problem, source: str, search: str) -> Reel:
    """Of an input with many cases, the first. The last picture is the finished one."""
    if isinstance(problem, SearchProblem):
        return _search_reel(problem, source)
    assert isinstance(problem, RatioProblem)
    found = drain(study(problem, problem.cases[0]))

    def picture(probes: int) -> RenderableType:
        page = search_page(found, search, probes)
        rows = [
            SideBySide(str(left_title), left, str(right_title), right)
            for (left, left_title), (right, right_title) in (page.top, page.bottom)
        ]
        return Group(*rows, page.words)

    return Reel(len(found.probes[search]) + 1, picture, height=16)


def _search_reel(problem: SearchProblem, source: str) -> Reel:
    board = Scene.of(problem, source).board
    kept, solution = drain(recorded(problem))
    scene = Scene(problem, board, solution or drain(problem.solving()), kept)

    def picture(pops: int) -> RenderableType:
        now = kept.time_after(pops) if pops < kept.pops else kept.length
        parts = [scene.title(source), scene.picture(scene.search_panels(now), Camera())]
        return Group(*parts, scene.narration(now)) if now < kept.length else Group(*parts)

    return Reel(kept.pops + 1, picture)
