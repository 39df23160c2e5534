import json
import os
import sys
from pathlib import Path

import pytest

from nlplab.engine.contest import PROBLEMS, find_problem
from nlplab.engine.contest.stress import generated_trials, shrink
from nlplab.engine.limits import Outcome

FENCED_IN = """
import heapq, sys
n, x, y, *rest = map(int, sys.stdin.read().split())
bales, heap, done = set(zip(rest[::2], rest[1::2])), [(0, x + y, x, y)], set()
while heap[0][1]:
    cost, _, x, y = heapq.heappop(heap)
    if (x, y) not in done:
        done.add((x, y))
        for a, b in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if 0 <= a <= 1000 and 0 <= b <= 1000:
                heapq.heappush(heap, (cost + ((a, b) in bales), a + b, a, b))
print(heap[0][0])
"""


@pytest.fixture
def stress(nlplab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(problem, script, *options, status=1):
        command = sys.executable, "-S", "-c", script
        return nlplab("stress", problem, *options, "--", *command, status=status).stdout

    return run


def test_a_tractor_that_stays_in_the_field_is_caught_with_two_bales(stress):
    Path("tractor-failure.txt").write_text("mine")
    said = stress("tractor", FENCED_IN)
    saved = Path("tractor-failure-2.txt").read_text()
    assert saved == "2 1000 1000\n1000 999\n999 1000\n" and saved in said
    assert "Expected: 0\nYours:    1" in said
    assert "nlplab solve tractor tractor-failure-2.txt --animate" in said
    assert Path("tractor-failure.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("raise SystemExit(3)", "crash"),
        ("while True: print('x' * 9999)", "flood of output"),
        ("kept = []\nwhile True: kept.append(b'x' * 9_000_000)", "out of memory"),
        ("import time; time.sleep(60)", "time-out"),
    ],
)
def test_other_ways_to_fail(stress, script, verdict):
    limit = 0.05 if verdict == "time-out" else 30
    report = json.loads(stress("maze", script, "--json", "--timeout", limit, "--memory", 40))
    assert (report["verdict"], report["passed"]) == (verdict, False)
    assert sorted("".join(report["input"].split())) in (list("GS"), list("..GS"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets us adopt orphans")
def test_official_tests_and_no_child_is_left(stress, tmp_path):
    files = {"1.in": "S#G", "1.out": "1\r\n", "I.2": "SG", "O.2": "0"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    script = (
        "import subprocess\n"
        "for leaves in (False, True):\n"
        "    child = subprocess.Popen(['sleep', '60'], start_new_session=leaves)\n"
        "    print(child.pid, file=open('pids', 'a'))\n"
        "print(input().count('#'))"
    )
    assert "Passed 2 tests" in stress("maze", script, "--tests", ".", "--timeout", 30, status=0)
    for pid in map(int, Path("pids").read_text().split()):
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
    assert "Expected: 0\nYours:    1" in stress("maze", "print(1)", "--tests", ".")


def test_a_right_program_passes_and_a_missing_one_is_named(stress, nlplab):
    script = (Path(__file__).parents[2] / "bench/textbook/pageant.py").read_text()
    assert "Passed" in stress("pageant", script, "--seconds", 0.5, "--timeout", 30, status=0)
    assert "Cannot run" in nlplab("stress", "maze", "--", "./missing", status=2).stderr


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_input_tried_while_shrinking_is_legal(name):
    kind = find_problem(name)

    def wrong_when_long(text):
        problem = kind.read(text, "")
        assert problem.is_fair() and not problem.notes()
        return Outcome(None, problem.answer() if len(text) < 28 else "?", "", 0, 0)

    first = next(t for t in generated_trials(kind, wrong_when_long, 600, seed=4) if t.verdict)
    *_, last = first, *shrink(first, wrong_when_long, 600)
    assert last.verdict and 28 <= len(last.text) <= min(len(first.text), 45)
