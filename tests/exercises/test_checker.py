"""Whatever a learner's file does, the check ends with a short message."""

import csv
import json
import re
from pathlib import Path

import pytest

from nlplab.engine.errors import InputError
from nlplab.engine.exercises import progress
from nlplab.engine.exercises.catalogue import find_sheet, sheets_answered
from nlplab.engine.exercises.saves import saves

HEAD = "import numpy as np\ndef softmax(x):\n"
RIGHT = "    e = np.exp(x - x.max(-1, keepdims=True))\n    return e / e.sum(-1, keepdims=True)\n"
OVERFLOWS = HEAD + "    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)\n"
FOREVER = "    while True:\n        try: sum(range(99))\n        except BaseException: pass\n"


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("    return (x\n", 3, "SyntaxError"),
        ("    y = 1\n    return z\n", 4, "NameError"),
        ("    y = x.sum(-1)\n    return y\n", 4, "shape"),
        ("    y = x * 0\n    y = y / y\n    return y\n", 4, "NaN"),
        ("    x -= 1\n" + RIGHT, 3, "changes its argument scores"),
        ("    input()\n" + RIGHT, 3, "input()"),
        ("    np.exp(x)\n", 3, "is None"),
        ("    raise SystemExit\n", 3, "exits"),
        ("    return softmax(x)\n", 3, "RecursionError"),
        ("    return np.ones(10**9)\n", 3, "memory"),
        ("    while True: pass\n", 3, "did not finish"),
        ("    import time\n    time.sleep(99)\n", 4, "did not finish"),
        (FOREVER, range(3, 6), "did not finish"),
        ("    import os\n    os._exit(0)\n", None, "crashed"),
        ("    import ctypes\n    ctypes.string_at(0)\n", None, "crashed"),
        ("    import scipy.special as s\n    return s.softmax(x, -1)\n", 4, "library's 'softmax'"),
        ("    import nlplab.engine.nn.softmax as s\n    return s.softmax(x)\n", 4, "nlplab's own"),
        (RIGHT + "x = input()\n", 5, "input()"),
        (RIGHT + "assert softmax(np.ones(2))[0] == 1\n", 5, "as the file loads"),
    ],
)
def test_trouble_is_named_at_the_learners_line(check, body, line, words):
    found = check("softmax", HEAD + body, seconds=0.2 if "finish" in words else 2)
    assert (found.passed, found.mistake) == (False, None)
    assert words in found.message and len(found.message) < 200
    assert found.line in (line if isinstance(line, range) else [line])
    assert check("softmax", HEAD + RIGHT).passed


def test_a_print_and_a_main_part_do_not_fail_a_right_answer(check):
    main = "if __name__ == '__main__':\n    import scipy.special\n    print(input())\n"
    found = check(
        "softmax", HEAD + "    print(x)\n    __import__('os').write(1, b'x')\n" + RIGHT + main
    )
    assert found.passed and "Line 3 prints" in found.message


def test_a_failure_is_shrunk_to_one_that_can_be_done_by_hand(check):
    found = check("softmax", OVERFLOWS)
    assert found.mistake == "overflow" and found.given["scores"].count(",") == 1


def test_a_mistake_is_not_named_if_one_input_differs(check):
    nearly = OVERFLOWS.replace("    return", "    if x.shape[-1] == 9: return x\n    return")
    found = check("softmax", nearly)
    assert (found.passed, found.mistake) == (False, None)


def test_a_file_is_known_by_its_functions_and_a_helper_is_no_answer():
    def names(source):
        return [sheet.name for sheet in sheets_answered(source, Path("mine.py"))]

    assert names(HEAD + RIGHT + "def distances(e, s): ...") == ["softmax", "zero-one-bfs"]
    assert names(HEAD + RIGHT + "def distances(e, s): softmax(e)") == ["zero-one-bfs"]
    assert names(HEAD + "    return (") == names("from scipy.special import softmax") == ["softmax"]
    assert names("def other(): ...") == []


@pytest.mark.parametrize(
    ("name", "data", "exercise"),
    [
        ("ann_softmax.py", b"def soft_max(x): ...", "softmax"),
        ("Learn-BPE ann.py", b"", "learn-bpe"),
        ("softmax.py", "# 注释".encode("gbk"), "softmax"),
        ("oracles.py", b"", None),
    ],
)
def test_a_file_without_an_answer_is_known_by_its_name(checker, tmp_path, name, data, exercise):
    (tmp_path / name).write_bytes(data)
    [found] = checker.check(tmp_path / name)
    assert (found.exercise, found.passed) == (exercise, False)


def test_start_never_overwrites_and_progress_is_kept(tmp_path, nlplab):
    path = progress.start(find_sheet("softmax"), tmp_path)
    path.write_text(OVERFLOWS)
    with pytest.raises(InputError, match="exists already"):
        progress.start(find_sheet("softmax"), tmp_path)
    [found] = json.loads(nlplab("exercise", "check", path, "--json", status=1).stdout)
    assert list(found) == ["file", "exercise", "passed", "mistake", "message"]
    assert found["mistake"] == "overflow" and progress.read_progress()["softmax"].state == "started"
    path.write_text(HEAD + RIGHT)
    nlplab("exercise", "check", path)
    assert json.loads(nlplab("exercise", "list", "--json").stdout)[0]["state"] == "passed"
    assert [len(progress.next_hints(find_sheet("softmax"))) for _ in range(4)] == [1, 2, 3, 3]


def test_saves_are_noticed_also_when_an_editor_renames(tmp_path):
    file, other = tmp_path / "a.py", tmp_path / "b.py"
    for each in (file, other):
        each.write_text("1")
    watching = saves([file, other])
    assert next(watching) == [file, other]
    (tmp_path / "draft").write_text("2")
    (tmp_path / "draft").replace(file)
    assert next(watching) == [file]
    watching.close()


def test_a_class_is_graded_whatever_it_hands_in(tmp_path, nlplab):
    files = {
        "王芳/softmax.py": (HEAD + RIGHT).encode("utf-8-sig"),
        "=1+1/week 1/mine.py": OVERFLOWS.encode(),
        "[bold]bo_softmax.py": OVERFLOWS.encode(),
        "cy/softmax.py": b"import os; os._exit(3)",
        "di/notes.py": b"\xff\xfe\x00",
        "ed/answer.docx": b"",
    }
    for name, data in files.items():
        (path := tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    done = nlplab("exercise", "grade", tmp_path / "class", "--export", tmp_path / "g.csv")
    assert "no sandbox" in done.stderr and "answer.docx" in done.stderr
    assert re.search("1 of 4 pass +overflow ×2", done.stdout) and "\ned " in done.stdout
    assert "[bold]bo " in done.stdout
    with (tmp_path / "g.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: (row["passed"], row["mistake"]) for row in csv.DictReader(file)}
    assert rows == {
        "王芳": ("True", ""),
        "'=1+1": ("False", "overflow"),
        "[bold]bo": ("False", "overflow"),
        "cy": ("False", ""),
        "di": ("False", ""),
    }


def test_the_teachers_example_in_the_manual_works(home, tmp_path, checker):
    manual = (Path(__file__).parents[2] / "docs" / "exercises.md").read_text("utf-8")
    (home / "exercises").mkdir(parents=True)
    (home / "exercises" / "cosine.py").write_text(re.findall("(?s)```python\n(.*?)```", manual)[-1])
    path = progress.start(find_sheet("cosine"), tmp_path)
    path.write_text("def cosine(a, b):\n    return sum(a * b)\n")
    assert [each.mistake for each in checker.check(path)] == ["not-normalised"]
    path.write_text("def cosine(a, b):\n    return a @ b / (a @ a * (b @ b)) ** 0.5\n")
    assert [each.passed for each in checker.check(path)] == [True]
