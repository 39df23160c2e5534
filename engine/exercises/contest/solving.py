"""Contest problems solved by a learner's `distances` or `best_ratio`, if one stands in."""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from fractions import Fraction
from typing import TypeVar

from nlplab.engine.contest.best_ratio import TOLERANCE, best_ratio
from nlplab.engine.contest.bfs import drain, zero_one_bfs
from nlplab.engine.contest.distances import distances
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.problems.dropping_tests import DroppingTests, Tests
from nlplab.engine.contest.ratio import Attempt, Choice, Items
from nlplab.engine.contest.recording import Pausing, Recording, in_slices
from nlplab.engine.contest.searching import SearchProblem, Solution
from nlplab.engine.exercises.contest.replay import Replay, own_paths

T = TypeVar("T")
_searching = threading.Lock()  # only one search can be watched at a time


def answer(problem: Problem) -> str:
    if isinstance(problem, SearchProblem) and distances.is_replaced:
        return str(_judged(problem, problem.cost_of(own_paths(problem.graph()))))
    return _with_own_ratio(problem).answer()


def explanation(problem: Problem) -> dict[str, object]:
    if not (isinstance(problem, SearchProblem) and distances.is_replaced):
        return _with_own_ratio(problem).explain()
    found = drain(_solution_at(problem, problem.cost_of(own_paths(problem.graph()))))
    witness = problem.witness(found) if found.routes else {}
    return {"problem": problem.NAME, "answer": _judged(problem, found.cost), **witness}


def quick_solution(problem: SearchProblem) -> Pausing[Solution | None]:
    """None if it has to come from the recording, since that is the learner's."""
    return None if distances.is_replaced else (yield from in_slices(problem.solving()))


def recorded(problem: SearchProblem) -> Pausing[tuple[Recording, Solution | None]]:
    """The search, and the solution if `quick_solution` had none."""
    graph = problem.graph()
    if not distances.is_replaced:
        return (yield from Recording.of(problem, graph, zero_one_bfs)), None
    replay = yield from _in_a_thread(lambda: Replay(graph))
    kept = yield from Recording.of(problem, graph, lambda _: replay.steps())
    kept.fronts_leave[:] = replay.fronts_leave
    return kept, (yield from _solution_at(problem, kept.cost))


def _judged(problem: SearchProblem, cost: int) -> int:
    return max(-1, cost * problem.weight)


def _solution_at(problem: SearchProblem, cost: int) -> Pausing[Solution]:
    """Distances make no route. Ours serves, if it costs what they say."""
    ours = yield from in_slices(problem.solving())
    return ours if ours.cost == cost else Solution(cost, [], [])


def _in_a_thread(work: Callable[[], T]) -> Pausing[T]:
    """A learner's function does not pause."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            with _searching:
                future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.004).done:
        yield 0
    return future.result()


def _with_own_ratio(problem: Problem) -> Problem:
    if isinstance(problem, DroppingTests) and best_ratio.is_replaced:
        problem = DroppingTests(problem.cases)
        problem.search = _own_attempt
    return problem


def _own_attempt(case: Items) -> Iterator[Attempt]:
    """A ratio that is nearly a real choice's becomes exactly that, or a half might round down."""
    assert isinstance(case, Tests)
    kept = len(case.gains) - case.dropped
    guess = Fraction(float(best_ratio(list(case.gains), list(case.costs), kept)))
    choice = case.choose(guess)
    if not (choice and math.isclose(choice.ratio, guess, abs_tol=TOLERANCE)):
        choice = Choice([], *guess.as_integer_ratio())
    yield Attempt(guess, choice, guess, guess)
