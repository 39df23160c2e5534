"""A learner's functions inside the real thing."""

import hashlib
import json
import re
from pathlib import Path
from runpy import run_path

import pytest
import torch

from nlplab.assets import ASSETS
from nlplab.engine.contest import SEARCH_PROBLEMS, find_problem
from nlplab.engine.contest.bfs import POP, PUSH_FRONT, STALE, drain
from nlplab.engine.contest.distances import distances
from nlplab.engine.errors import InputError
from nlplab.engine.exercises import own_code
from nlplab.engine.exercises.catalogue import find_sheet
from nlplab.engine.exercises.contest import solving
from nlplab.engine.inspect.protocols import Attends
from nlplab.engine.models import open_model
from nlplab.engine.nn.attention import attention
from nlplab.engine.nn.transformer import block
from nlplab.engine.runs.run import find_run
from nlplab.engine.versions import replacing
from nlplab.tui.render.export import as_document

ANSWERS = Path(__file__).with_name("answers")
SEARCHES = {
    name: function
    for name, function in run_path(str(ANSWERS / "zero_one_bfs.py")).items()
    if name.startswith("right")
}
HEAD = "import torch\ndef attention(query, key, value, mask):\n"
UNSCALED = """    scores = query @ key.mT
    if mask is not None:
        scores = scores.masked_fill(~mask, -1e9)
    print("[/x] weights")
    return scores.double().softmax(-1) @ value.double()
"""


@pytest.fixture
def written(tmp_path):
    def write(source, name="mine.py"):
        (tmp_path / name).write_text(source)
        return tmp_path / name

    return write


@pytest.fixture
def answer(written):
    """One of those that the checker's tests have, as a file of its own."""

    def write(exercise, version):
        sheet = find_sheet(exercise)
        source = (ANSWERS / sheet.file_name).read_text()
        return written(f"{source}\n{sheet.function} = {version}\n", sheet.file_name)

    return write


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("    x = 1\n    return y\n", 4, "NameError"),
        ("    x = 1\n    return value.mT\n", 4, "has shape (1, 1, 3, 2), and should"),
        ("    return value.numpy()\n", 3, "should be a tensor"),
        ("    input()\n", 3, "input()"),
        ("    raise SystemExit\n", 3, "exits"),
        ("    while True:\n        try: x = 1\n        except: pass\n", "[345]", "did not finish"),
        ("    return (\n", 3, "SyntaxError"),
    ],
)
def test_trouble_in_a_real_model_is_named_at_their_line(written, monkeypatch, body, line, words):
    stand_in = own_code.stand_in("attention", written(HEAD + body))
    if "finish" in words:
        monkeypatch.setattr(own_code, "STUCK_SECONDS", 0.2)
        stand_in.fault = own_code.STUCK
    x = torch.ones(1, 1, 2, 3)
    message = f"^mine.py, line {line}: .*{re.escape(words)}"
    with pytest.raises(InputError, match=message), own_code.running([stand_in]):
        attention(x, x, x, None)
    assert not attention.is_replaced


def test_a_fault_that_shows_later_is_theirs_and_pictures_say_whose_code_it_was(written):
    x, stand_in = torch.ones(1, 1, 2, 3), own_code.stand_in("attention", written(HEAD + UNSCALED))
    with pytest.raises(InputError, match=r"line 7: .*attention returned"):  # noqa: SIM117
        with own_code.running([stand_in]):
            assert "mine.py" not in as_document("picture", ".txt", 80)
            assert attention(x, x, x, None).dtype == torch.float32
            assert all(
                "mine.py" in as_document("picture", k, 80) for k in (".txt", ".svg", ".html")
            )
            raise KeyError


def test_a_block_in_float64_works_in_a_model_as_it_does_in_the_check(answer):
    x, layers = torch.randn(1, 2, 3), torch.nn.ModuleList([torch.nn.Linear(3, 3)])
    ours = block(x, layers, layers, True)
    with own_code.running([own_code.stand_in("block", answer("block", "right_in_float64"))]):
        torch.testing.assert_close(block(x, layers, layers, True), ours)


def test_an_answer_that_cuts_the_gradient_may_predict_but_not_train(written):
    x = torch.ones(1, 1, 2, 3, requires_grad=True)
    file = written(HEAD + "    return torch.tensor(value.tolist())\n")
    with own_code.running([own_code.stand_in("attention", file)]):
        with torch.no_grad():
            assert attention(x, x, x, None).equal(x)
        with pytest.raises(InputError, match="line 3: No gradient"):
            attention(x, x, x, None)


def test_their_nan_is_not_blamed_on_the_model(nlplab, written):
    file = written(HEAD + "    return query * torch.nan\n")
    done = nlplab("translate", "你好。", "--with", file, status=2)
    assert re.search("mine.py, line 3: .*attention returned.*NaN", done.stderr)


def test_no_cache_mixes_their_pictures_with_ours(written):
    def weights():
        return open_model("translator-zh-en", Attends).attention("你好。").maps[0].weights.tolist()

    ours = weights()
    with own_code.running([own_code.stand_in("attention", written(HEAD + UNSCALED))]):
        assert weights() != ours
    assert weights() == ours


def test_every_answer_in_a_file_is_taken_but_no_helper_that_only_shares_a_name(written, answer):
    source = answer("cross-entropy", "right_by_loops").read_text()
    source += "def softmax(x, axis): ...\n" + (ANSWERS / "oracle.py").read_text()
    source += "def oracle(*arguments): return right_eagerly(*arguments)\n"
    found = own_code.check_files([written(source, "cross_entropy.py")])
    assert [each.exercise for each in found] == ["cross-entropy", "oracle"]
    with pytest.raises(InputError, match="no exercise's function"):
        own_code.check_files([written("x = 1")])


def test_a_wrong_attention_translates_and_the_command_says_so(nlplab, written, answer):
    files = written(HEAD + UNSCALED), answer("oracle", "right_eagerly")
    done = nlplab("translate", "你好。", "--json", "--with", files[0], "--with", files[1])
    assert json.loads(done.stdout)["translation"]
    assert "does not pass the attention check" in done.stderr and "scal" in done.stderr
    assert "[/x] weights" in done.stderr and "Used attention from mine.py #" in done.stderr
    assert re.search(r"oracle from oracle.py #\w+ was never used", done.stderr)


def test_a_run_records_their_code_and_goes_on_only_with_it(nlplab, answer):
    file = answer("backprop", "right_with_a_slope_of_one_at_zero")
    train = "train", "images", "--steps", 8, "--json", "--name"
    ours = json.loads(nlplab(*train, "ours").stdout)
    theirs = json.loads(nlplab(*train, "theirs", "--with", file).stdout)
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    assert theirs["own_code"] == [{"function": "gradients", "file": file.name, "sha256": digest}]
    assert theirs["scores"] == pytest.approx(ours["scores"], rel=1e-3) and not ours["own_code"]
    for command in ("resume", "fork"):
        assert (
            "--with backprop.py" in nlplab("runs", command, "theirs", "--steps", 2, status=2).stderr
        )
    file.write_text(file.read_text() + "# mended\n")
    nlplab("runs", "resume", "theirs", "--steps", 2, "--with", file)
    assert len(find_run("theirs").config().own_code) == 2


@pytest.mark.parametrize("name", SEARCH_PROBLEMS)
@pytest.mark.parametrize("search", [distances.plain, *SEARCHES.values()])
def test_any_right_search_solves_and_can_be_replayed(name, search):
    puzzle = min((ASSETS / "puzzles" / name).glob("[!bo]*"), key=lambda path: path.stat().st_size)
    problem = find_problem(name).read(puzzle.read_text(), name)
    with replacing({distances: search}):
        assert solving.answer(problem) == problem.answer()
        assert solving.explanation(problem)["answer"] == problem.explain()["answer"]
        kept, solution = drain(solving.recorded(problem))
    assert solution.cost == problem.cost()
    assert len(kept.times[PUSH_FRONT]) or search is not distances.plain
    for time in range(0, kept.length + 1, 1 + kept.length // 20):
        moment = kept.moment(time, 10**6)
        waiting = moment.pushed_front + moment.pushed_back - kept.count(time, POP, STALE)
        assert len(moment.front + moment.back) == waiting


def test_their_ratio_solves_dropping_tests_and_an_exact_half_rounds_up(answer):
    problem = find_problem("dropping-tests").read("3 1\n10 50 1\n10 100 3\n1 0\n1\n8\n0 0\n", "")
    for version, expected in (("right_by_bisection", "85\n13"), ("wrong_greedy", "55\n13")):
        with own_code.running([own_code.stand_in("best-ratio", answer("best-ratio", version))]):
            assert solving.answer(problem) == expected


async def test_their_search_drives_the_grid_and_its_error_leaves_the_app_up(open_app, answer):
    puzzle = ASSETS / "puzzles" / "graph01" / "first-seen-is-wrong.txt"
    file = answer("zero-one-bfs", "wrong_marked_when_first_seen")
    with own_code.running([own_code.stand_in("zero-one-bfs", file)]):
        async with open_app("grid", puzzle) as user:
            await user.until(lambda: "distance 1" in user.screen and "not used" not in user.screen)
            assert "distances from zero_one_bfs.py #" in user.screen
    file.write_text("def distances(edges, start):\n    return edges[start][99]\n")
    with own_code.running([own_code.stand_in("zero-one-bfs", file)]):
        async with open_app("grid", puzzle) as user:
            await user.until(lambda: "zero_one_bfs.py, line 2: IndexError" in user.screen)


async def test_an_error_that_comes_only_while_drawing_leaves_the_app_up(open_app, written):
    source = (ANSWERS / "transitions.py").read_text() + (
        "import threading\n"
        "def transition(*arguments):\n"
        "    assert threading.current_thread() is not threading.main_thread()\n"
        "    return right_on_copies(*arguments)\n"
    )
    with own_code.running([own_code.stand_in("transitions", written(source))]):
        async with open_app("parser", size=(140, 50)) as user:
            await user.press("home", "right", "right", "right")
            await user.until(lambda: "AssertionError" in user.screen, seconds=10)
            assert "mine.py, line" in user.screen
