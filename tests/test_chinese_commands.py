"""The command line in Chinese. A process has one language, so each side runs in one of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

from nlplab.engine.exercises.catalogue import TRACKS
from nlplab.engine.wrapping import wrap

MAZE = "S#\n#G\n"
OVERFLOWS = """import numpy as np
def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)
"""
TEACHERS = '''"""the result

{statement}
"""
SKELETON = "def double(x): ..."
HINTS = ["the result"]
EXERCISE = None
'''.format(statement="A long line. " * 10)
RESULTS = [
    "solve maze maze.txt",
    "solve maze maze.txt --json",
    "knn --limit 20 --json",
    "cooccur 猫捉老鼠 --json",
    "data list --json",
    "exercise list --json",
    "exercise check answer.py --json",
    "exercise solution softmax",
    "exercise start teachers.py given",
]
REFUSED = {
    "rnus": "没有 'rnus' 这个命令。你是不是想输入 'runs'？",
    "knn --k x": "应为整数",
    "knn --k 0": "不能小于 1",
    "knn --k 501": "不能大于 500",
    "knn --k": "选项 '--k' 需要一个值",
    "knn --json=1": "选项 '--json' 不接受值",
    "knn --jso": "没有这个选项：--jso（相近的选项：--json",
    "knn --metric l3": "'l3' 不是 'l1', 'l2' 之一",
    "knn more": "多余的参数（more）",
    "generate --top-p x": "应为数字",
    "runs stop": "缺少参数 'RUN'",
    "data show demo": "缺少选项 '--lab'",
    "solve maze nowhere.txt": "没有这个文件或文件夹",
    "solve tractor maze.txt": "“干草捆数 N”应为整数",
    "exercise start softmax maze.txt/below": "不是文件夹",
}
PROSE = {"message", "title", "about"}
SESSION = """
import io, json, sys
loaded, lines = set(sys.modules), sys.argv[1:]
from nlplab.engine import messages
from nlplab.main import main

def run(line):
    streams = [io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2)]
    sys.stdout, sys.stderr, sys.argv[1:], status = *streams, line.split(), 0
    try:
        main()
    except SystemExit as leaving:
        status = leaving.code or 0
    return [status, *(each.buffer.getvalue().decode() for each in streams)]

def helps(command, line):
    yield f"{line} --help"
    for name, each in getattr(command, "commands", {}).items():
        yield from helps(each, f"{line} {name}")

sys.stdin = io.TextIOWrapper(open("maze.txt", "rb"))
found = {"plain": run("solve maze")}
found["settled"], found["loaded"] = messages._language, list(set(sys.modules) - loaded)
if messages.language() == "zh":
    from typer.main import get_command
    from nlplab.commands import build_app

    found["helps"] = {line: run(line) for line in helps(get_command(build_app([])), "")}
    found["loaded by help"] = list(sys.modules)
json.dump(found | {line: run(line) for line in lines}, sys.__stdout__)
"""


def session(folder, language, lines):
    for name, text in {"maze.txt": MAZE, "answer.py": OVERFLOWS, "teachers.py": TEACHERS}.items():
        (folder / name).write_text(text, "utf-8")
    settings = {"NLPLAB_LANG": language, "NLPLAB_HOME": "home", "NLPLAB_CACHE": "cache"}
    done = subprocess.run(
        [sys.executable, "-c", SESSION, *lines],
        cwd=folder,
        env=os.environ | settings | {"COLUMNS": "80", "NLPLAB_DATA": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"folder": folder}


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return session(tmp_path_factory.mktemp("en"), "en", RESULTS)


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    starts = [f"exercise start {name} all" for _, own in TRACKS.values() for name in own.split()]
    return session(tmp_path_factory.mktemp("zh"), "zh", [*RESULTS, *REFUSED, *starts])


def english_in(text):
    """Runs of words, outside commands, code and the English terms in brackets."""
    prose = re.sub(r"nlplab .*|`[^`]*`|（[^）]*）", "", text)
    return re.findall(r"\b[A-Za-z][a-z]*(?: [a-z]+){2,}\b", prose)


def without_prose(value):
    if isinstance(value, dict):
        return {key: key in PROSE or without_prose(each) for key, each in value.items()}
    return [without_prose(each) for each in value] if isinstance(value, list) else value


def test_every_help_is_chinese_and_fits_80_columns(chinese):
    assert len(chinese["helps"]) > 50
    for line, (status, text, _) in chinese["helps"].items():
        assert status == 0 and text.startswith("用法："), line
        assert not english_in(text), line
        assert not re.search(r"Options|Arguments|Commands|default:|required", text), line
        assert all(cell_len(row) <= 80 for row in text.split("\n") if "示例：" not in row), line
    assert not {"numpy", "torch", "textual"} & set(chinese["loaded by help"])


def test_a_plain_solve_never_asks_for_the_language(english, chinese):
    for side in (english, chinese):
        assert side["plain"] == [0, "1\n", ""]
        assert side["settled"] == ""
        assert not {"gettext", "pathlib", "platformdirs", "typer"} & set(side["loaded"])


@pytest.mark.parametrize("line", RESULTS)
def test_results_are_the_same_in_both_languages(english, chinese, line):
    (status, output, _), (chinese_status, chinese_output, _) = english[line], chinese[line]
    assert output and status == chinese_status
    if "--json" in line:
        assert without_prose(json.loads(output)) == without_prose(json.loads(chinese_output))
    else:
        assert output == chinese_output


@pytest.mark.parametrize(("line", "cause"), REFUSED.items(), ids=REFUSED)
def test_refusals_are_chinese(chinese, line, cause):
    status, output, errors = chinese[line]
    assert status and not output
    assert cause in errors and not english_in(errors)


def test_the_checkers_process_speaks_chinese_too(chinese):
    (finding,) = json.loads(chinese["exercise check answer.py --json"][1])
    assert finding["mistake"] == "overflow"
    assert finding["message"].startswith("第 3 行：") and "安全取指数" in finding["message"]


def test_statements_are_chinese_python_in_80_columns(chinese):
    files = list((chinese["folder"] / "all").iterdir())
    assert len(files) > 25
    for file in files:
        source = file.read_text("utf-8")
        compile(source, file.name, "exec")
        prose = re.sub(r"(?m)^(import|from) .*", "", source)
        assert set(english_in(prose)) <= {"for n in negatives", "a a a"}, file.name
        assert max(map(cell_len, source.split("\n"))) <= 80, file.name


def test_a_teachers_statement_is_left_as_it_is(english, chinese):
    given = Path("given", "teachers.py")
    assert (chinese["folder"] / given).read_bytes() == (english["folder"] / given).read_bytes()


@pytest.mark.parametrize("width", range(14, 30))
def test_wrapping_keeps_words_whole_and_punctuation_in_place(width):
    text = "每个查询（query）给每个键打分，再做 softmax。分数是点积，除以宽度的平方根。"
    lines = wrap(text, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(cell_len(line) <= width and line[0] not in "，。）" for line in lines)
    assert any("（query）" in line for line in lines) and any("softmax" in line for line in lines)
