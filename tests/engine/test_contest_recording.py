"""A recording against a real deque that replays the same steps."""

from collections import deque
from random import Random

import pytest

from nlplab.engine.contest import SEARCH_PROBLEMS, find_problem, recording
from nlplab.engine.contest.bfs import POP, PUSH_BACK, PUSH_FRONT, STALE, drain, zero_one_bfs
from nlplab.engine.contest.recording import Recording, race


@pytest.mark.parametrize("name", SEARCH_PROBLEMS)
def test_every_moment_shows_the_real_deque(name, monkeypatch):
    monkeypatch.setattr(recording, "SLICE", 7)
    kind, random = find_problem(name), Random(5)
    for shape in kind.SHAPES[1:5]:
        problem = kind.generate(random, shape, 0.25 if name == "graph01" else 0.05).compact()
        kept = drain(Recording.of(problem, problem.graph(), zero_one_bfs))
        waiting, best, pops, settled = deque(), {}, 0, []
        for time, (step, node, distance) in enumerate(zero_one_bfs(problem.graph())):
            if step in (POP, STALE):
                assert kept.time_after(pops) == time
                whole, ends = kept.moment(time, 10_000), kept.moment(time, 5)
                entries = [(e.node, e.distance, e.stale) for e in whole.front + whole.back]
                assert entries == [(n, d, d > best[n]) for n, d in waiting]
                assert len(ends.front) + ends.hidden + len(ends.back) == len(waiting)
                assert kept.layers(time) == [settled.count(d) for d in range(kept.deepest + 1)]
                assert waiting.popleft() == (node, distance)
                pops, settled = pops + 1, settled + [distance] * (step == POP)
            else:
                best[node] = distance
                {PUSH_FRONT: waiting.appendleft, PUSH_BACK: waiting.append}[step]((node, distance))
        assert (kept.pops, kept.time_after(pops), kept.cost) == (pops, time + 1, problem.cost())


def test_in_a_race_dijkstra_is_right_and_slower_and_plain_bfs_is_wrong():
    maze = find_problem("maze").read("S#G\n...", "")
    graph = maze.graph()
    runners = drain(race(maze, graph, drain(Recording.of(maze, graph, zero_one_bfs)))).runners
    assert {name: each.cost for name, each in runners.items()} == {
        "0-1 BFS": 0,
        "plain BFS": 1,
        "Dijkstra": 0,
    }
    assert runners["Dijkstra"].comparisons(1000) > runners["0-1 BFS"].comparisons(1000) == 0
