import json
import os
import shutil
import sys
from itertools import islice
from pathlib import Path

import pytest

from nlplab.console.failures import describe_failure
from nlplab.engine.contest import PROBLEMS, find_problem
from nlplab.engine.contest.own_generator import SeededSearch
from nlplab.engine.contest.scratch import ScratchProgram
from nlplab.engine.contest.stress import Trial, generated_trials, shrink
from nlplab.engine.errors import InputError
from nlplab.engine.limits import Limits, Outcome, Verdict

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
        f"    print(child.pid, file=open({str(tmp_path / 'pids')!r}, 'a'))\n"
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


def printed(output, fault=None):
    return Outcome(fault, str(output), "", 0, 0)


@pytest.mark.parametrize(("lowest", "smallest"), [(5, "1 1 5\n1 1\n"), (1, "1 1 1\n2 1\n")])
def test_coordinates_shrink_and_a_bale_stays(lowest, smallest):
    def program(text):
        return printed(int(int(text.split()[2]) >= lowest))

    text = "1 2 995\n1 995\n"
    first = Trial("", find_problem("tractor").read(text, ""), text, "0", program(text))
    *_, last = shrink(first, program, 600)
    assert sorted(last.text) == sorted(smallest) and last.text.split()[2] == str(lowest)


def test_the_smallest_failure_is_one_that_the_generator_made():
    def generate(seed):
        return printed("7 " * (9 - seed % 9))

    def count_to_three(text):
        return printed(min(3, text.count("7")))

    search = SeededSearch(generate, lambda text: printed(text.count("7")), count_to_three, None, 0)
    *_, last = search.smaller_failures(next(search.trials(600)), 0.2)
    assert (last.text, last.answer, last.seed) == ("7 7 7 7 ", "4", 5)


@pytest.mark.parametrize(
    ("made", "solved", "problem", "message"),
    [
        (printed("1", Verdict.CRASH), printed(1), None, "generator failed on seed 3"),
        (printed(" "), printed(1), None, "generator failed on seed 3"),
        (printed("S#"), printed(1), "maze", "generator failed on seed 3: .* without any G"),
        (printed("0 1 1"), printed(0), "tractor", "generator made no input"),
        (printed("1"), printed(1, Verdict.SLOW), None, "brute force failed on seed 3"),
        (printed("1"), printed(""), None, "brute force printed nothing"),
        (printed("S#G"), printed(0), "maze", "brute force failed on seed 3"),
    ],
)
def test_a_broken_tool_is_not_the_programs_fault(made, solved, problem, message):
    kind = problem and find_problem(problem)
    search = SeededSearch(lambda _: made, lambda _: solved, lambda _: printed(9), kind, 3)
    with pytest.raises(InputError, match=message):
        next(search.trials(0.01))


def test_any_problem_from_the_command_line(nlplab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my gen.py").write_text("import sys; print(int(sys.argv[1]) + 3)")
    Path("slow.py").write_text("print(int(input()) * 2)")
    Path("fast.py").write_text("print(int(input()) ** 2)")
    tools = "stress", "--generator", "my gen.py", "--seconds", 0.01, "--timeout", 30, "--brute"
    done = nlplab(*tools, f"{sys.executable} slow.py", "--json", "--", "fast.py", status=1)
    report = json.loads(done.stdout)
    assert (report["input"], report["expected"], report["seed"]) == ("3\n", "6", 0)
    assert Path(report["file"]).read_text() == "3\n"
    assert "--generator and --brute" in nlplab("stress", "P1115", "--", "fast.py", status=2).stderr
    Path("slow.py").write_text("1 / 0")
    said = nlplab(*tools, "slow.py", "P1115", "--", "fast.py", status=2).stderr
    assert "The brute force failed on seed 0: crash" in said and "ZeroDivisionError" in said


DOUBLERS = {
    "double.py": "name = __file__.replace('double.py', 'paint')\n"
    "n = int(open(name + '.in').read())\n"
    "print('debug'); print(2 * n, file=open(name + '.out', 'w'))",
    "double.c": '#include <stdio.h>\nint main() { int n; if (!freopen("paint.in", "r", stdin)) '
    'return 1; freopen("paint.out", "w", stdout); scanf("%d", &n); printf("%d\\n", 2 * n); }',
    "double.cpp": "#include <cstdio>\nvoid use(const char *s, const char *e, const char *m, "
    'FILE *f) { char b[99]; sprintf(b, "%s.%s", s, e); freopen(b, m, f); }\nint main() { int n = 0;'
    'use("paint", "in", "r", stdin); use("paint", "out", "w", stdout); scanf("%d", &n);'
    'printf("%d\\n", 2 * n); }',
    "double.java": "public class Main { public static void main(String[] a) throws Exception {"
    'int n = new java.util.Scanner(new java.io.File("paint.in")).nextInt();'
    'try (var out = new java.io.PrintWriter("paint.out")) { out.println(2 * n); } } }',
}
COMPILERS = {"double.c": "gcc", "double.cpp": "g++", "double.java": "javac"}


@pytest.fixture
def prepared(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def prepare(name, source, *before):
        Path(name).write_text(source)
        return ScratchProgram([*before, name], Limits(60), tmp_path_factory.mktemp("scratch"))

    return prepare


@pytest.mark.parametrize("name", DOUBLERS)
def test_sources_that_use_files_never_touch_the_users(prepared, name):
    if name in COMPILERS and not shutil.which(COMPILERS[name]):
        pytest.skip("no compiler")
    Path("paint.in").write_text("100")
    Path("paint.out").write_text("mine")
    before = set(Path().iterdir())
    outcome = prepared(name, DOUBLERS[name])("21\n")
    assert (outcome.fault, outcome.output) == (None, "42\n")
    assert (Path("paint.in").read_text(), Path("paint.out").read_text()) == ("100", "mine")
    assert set(Path().iterdir()) == before | {Path(name)}


def test_relative_names_work_and_an_old_answer_is_not_read_again(prepared):
    Path("table.txt").write_text("7")
    source = "if input() == '1': open('a.out', 'w').write(open('table.txt').read())"
    program = prepared("once.py", source, sys.executable, "-S")
    assert [program(text).output for text in "12"] == ["7", ""]
    logging = prepared("log.py", "open('log.out', 'w').write('here'); print(input())")
    assert logging("5").output == "5\n"
    flood = prepared("flood.py", "f = open('output.txt', 'w')\nwhile True: f.write('x' * 999)")
    assert flood("").fault is Verdict.FLOOD


def test_a_program_reads_but_never_changes_large_files_and_subfolders(prepared, monkeypatch):
    monkeypatch.setattr("nlplab.engine.contest.mirror.MOST_UNNAMED", 0)
    mine = {"big.log": "7" * 2_000_000, "lib/table.txt": "8", "lib/1.out": "9", "lib/add.py": ""}
    Path("lib").mkdir()
    Path("lib/loop").symlink_to(Path.cwd())
    for name, text in mine.items():
        Path(name).write_text(text)
    source = f"""import add
print(open('big.log').read(1) + open(__file__.replace('main.py', 'table.txt')).read())
for name in {list(mine)}: open(name, 'w').write('#')  # loop"""
    outcome = prepared("lib/main.py", source)("")
    assert (outcome.fault, outcome.output) == (None, "78\n")
    assert {name: Path(name).read_text() for name in mine} == mine


def test_files_in_a_subfolder_are_supplied_too(prepared):
    Path("data").mkdir()
    Path("data/1.in").write_text("100")
    source = "print(2 * int(open('data/1.in').read()), file=open('data/1.out', 'w'))"
    program = prepared("nested.py", source)
    assert [program(text).output for text in "12"] == ["2\n", "4\n"]
    assert [path.read_text() for path in Path("data").iterdir()] == ["100"]


def test_pythons_errors_name_the_users_file(prepared):
    assert 'File "crash.py", line 1' in prepared("crash.py", "1 / 0")("").errors
    with pytest.raises(InputError, match=r"(?s)typo.py does not compile.*never closed"):
        prepared("typo.py", "print(1")


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("1 2\n" * 50 + "1 3\n", "word 2 of line 51: 2 and 3."),
        ("1 2 " * 40, "word 1 of line 41: 1 and (nothing)."),
        ("1 2\n" * 61, "Yours goes on"),
    ],
)
def test_the_first_difference_in_a_long_answer_is_named(output, said):
    failure = Trial("seed 0", None, "1", "1 2\n" * 60, printed(output), 0)
    assert said in describe_failure(failure, {}, Limits(1))


@pytest.mark.parametrize(("repeats", "doubted"), [(1, False), (50, True)])
def test_a_generator_seeded_by_the_clock_is_doubted(repeats, doubted):
    search = SeededSearch(lambda seed: printed(str(seed // repeats)), printed, printed, None, 0)
    assert len(list(islice(search.trials(60), 4))) == 4
    assert bool(search.doubts()) == doubted


def test_a_compilers_errors_are_shown_and_a_missing_one_is_named(prepared, monkeypatch):
    if shutil.which("gcc"):
        with pytest.raises(InputError, match=r"(?s)bad.c does not compile.*bad.c:1.*nowhere"):
            prepared("bad.c", "int main() { return nowhere; }")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"needs g\+\+, which is not installed"):
        prepared("any.cpp", "")
