"""The app in Chinese: nothing is left in English, everything fits, and lines break well."""

import ast
import json
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from babel.messages.pofile import read_po
from rich.cells import cell_len
from rich.markdown import Markdown
from rich.text import Text
from textual.content import Content

from nlplab.engine.encoders.samples import samples
from nlplab.tui.panes import PANES
from nlplab.tui.views.parser import EXAMPLE
from nlplab.tui.views.vectors import SENTENCES

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
RUNS = {
    "vectors": ["vectors-svd"],
    "parser": ["parser"],
    "translator": ["translator-transformer", "translator-lstm"],
    "bert": ["bert", "finetune-tag"],
    "finetune": ["finetune-classify"],
    "images": ["images-spirals"],
    "gpt": ["gpt"],
}
PROSE = "按 t 训练 Transformer（它只用注意力），再看“束搜索”如何写出译文，并与 greedy 比较。"


def in_chinese(monkeypatch, *arguments):
    monkeypatch.setenv("NLPLAB_LANG", "zh")
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def english_in(text):
    """Every three words in a row."""
    return set(re.findall(r"\b(?=([A-Za-z]+ [a-z]+ [a-z]+)\b)", text))


def our_english():
    """Of the app's strings, marked or not, and of the engine's messages. A model's is not ours."""
    with next(ROOT.glob("assets/locale/zh/*/*.po")).open("rb") as file:
        messages = [each for each in read_po(file) if "assets/" not in str(each.locations)]
    texts = [str(each.id) for each in messages]
    for path in (ROOT / "tui").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = (each for each in nodes if isinstance(each, ast.Constant))
        texts += [str(each.value) for each in constants if each not in docstrings]
    kept = "\n".join(str(each.string) for each in messages)  # commands and examples
    return english_in("\n".join(texts)) - english_in(kept)


def test_every_view_is_in_chinese_and_fits(home, monkeypatch):
    monkeypatch.chdir(FIXTURES / "release-0.1")
    for run in (run for runs in RUNS.values() for run in runs):
        shutil.copytree(FIXTURES / run if run == "gpt" else Path("runs", run), home / "runs" / run)
    stops = [f"{pane}={run}" for pane in PANES for run in RUNS.get(pane, [""])]
    screens = list(map(json.loads, in_chinese(monkeypatch, ROOT / "tests/tui/tour.py", *stops)))
    assert {screen["name"].partition(":")[0] for screen in screens} == set(PANES)

    english = our_english() - english_in(f"{EXAMPLE} {SENTENCES} {samples()}")
    faults = {}
    for screen in screens:
        found = [*english_in("\n".join(screen["rows"])) & english, *screen["left_out"]]
        found += [row for row in screen["rows"] if re.search("│ +[，。、；：！？）]+[^ ]", row)]
        if found:
            faults[screen["name"]] = found
    assert faults == {}


def test_only_the_demos_classes_are_translated_and_only_where_shown(monkeypatch):
    program = "from nlplab.engine.labs.images.demo import *\n"
    program += "stored = demo_data('spirals').classes\n"
    program += "print(stored[0], as_shown(stored)[0], as_shown(['ring', 'arm 1'])[1], sep='\\n')"
    assert in_chinese(monkeypatch, "-c", program) == ["arm 1", "臂 1", "arm 1"]


def test_options_are_reworded_in_chinese_too(monkeypatch):
    messages = {
        "请用 --seed 指定，或 --steps 200。": "请用“随机种子”指定，或“步数” 200。",
        "请用--seed指定（--steps）。": "请用“随机种子”指定（“步数”）。",
        "中断了；用 `nlplab runs resume a` 可以继续。": "中断了；用“继续”（按 p）可以继续。",
        "没有这条记录（`nlplab runs list`）。": "没有这条记录。",
        "没有“用 --seed 的”这一列。": "没有“用 --seed 的”这一列。",
    }
    program = "from nlplab.tui.wording import *; import sys\n"
    program += "for each in sys.argv[1:]: print(without_options(each))"
    assert in_chinese(monkeypatch, "-c", program, *messages) == list(messages.values())


@pytest.mark.parametrize("kind", [Text, Markdown, Content])
def test_mixed_prose_fills_its_lines_and_keeps_its_marks(kind, drawn):
    for width in range(20, 60):
        lines = drawn(Text(PROSE) if kind is Content else kind(PROSE), width)
        if kind is Content:  # as Textual's own widgets wrap it
            lines = [line.content.plain for line in Content(PROSE)._wrap_and_format(width)]
        assert "".join(lines).replace(" ", "") == PROSE.replace(" ", "")
        assert any("Transformer" in line for line in lines)
        for line, following in pairwise(lines):
            assert following[0] not in "，。）”" and line.rstrip()[-1] not in "（“"
            latin_word = re.match("[A-Za-z]*", following)[0]
            assert width - cell_len(line) <= len(latin_word) + 5
