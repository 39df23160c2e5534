"""What holds for every exercise.

answers/NAME.py has answers written apart from ours: `right_*` must pass, and `wrong_MISTAKE` must
get that name (`wrong_unnamed`: none). Its EQUIVALENT lists the mutations that change nothing.
"""

import ast
import re
import warnings
from contextlib import nullcontext
from pathlib import Path
from runpy import run_path

import pytest

from nlplab.engine.exercises.catalogue import HERE, all_sheets, sheets_answered
from nlplab.engine.exercises.examination import Examination
from nlplab.engine.exercises.learner import Learner
from nlplab.engine.exercises.solutions import standalone
from nlplab.tui.render.exercises import finding_picture

SHEETS = [sheet for sheet in all_sheets().values() if sheet.path.is_relative_to(HERE)]
SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
SWAPS |= {ast.Lt: ast.GtE, ast.LtE: ast.Lt, ast.Gt: ast.LtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq}
SWAPS |= {ast.NotEq: ast.Eq, ast.And: ast.Or, ast.Or: ast.And, ast.In: ast.NotIn}
SWAPS |= {ast.NotIn: ast.In, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd}

pytestmark = pytest.mark.parametrize("sheet", SHEETS, ids=lambda sheet: sheet.name)


def answers_path(sheet):
    return Path(__file__).with_name("answers") / sheet.file_name


def test_the_solution_passes_and_the_skeleton_does_not(sheet, check, tmp_path):
    solution, started = (
        standalone(sheet.load().solution),
        sheet.write_skeleton(tmp_path).read_text(),
    )
    assert "nlplab" not in solution
    assert (found := check(sheet.name, solution)).passed, found.message
    assert "not written yet" in check(sheet.name, started).message
    for source in (solution, started):
        assert sheets_answered(source, Path("mine.py")) == [sheet]
    assert len(sheet.hints) >= 3 and max(map(len, sheet.statement.split("\n"))) <= 80


def test_hints_and_explanations_end_as_sentences_which_is_how_they_get_translated(sheet):
    texts = [*sheet.hints, *(mistake.explanation for mistake in sheet.load().mistakes)]
    assert all(text.endswith((".", "?")) for text in texts)


def test_answers_written_in_other_ways(sheet, check, drawn):
    source = answers_path(sheet).read_text("utf-8")
    names = re.findall(r"(?m)^def ((?:right|wrong)_\w+)", source)
    assert sum(name.startswith("right") for name in names) >= 3
    for name in names:
        found = check(sheet.name, f"{source}\n{sheet.function} = {name}\n")
        kind, _, mistake = name.partition("__")[0].partition("_")
        assert found.passed == (kind == "right"), (name, found.message)
        if kind == "wrong":
            assert (found.mistake or "unnamed") == mistake.replace("_", "-"), found.message
            assert sheet.name in drawn(finding_picture(found))[0]


def test_each_known_mistake_fails_and_is_told_from_the_others(sheet):
    exercise = sheet.load()
    examination = Examination(sheet.name, exercise, Learner("", ""), lambda _: nullcontext())
    cases = list(exercise.cases())
    assert len({mistake.name for mistake in exercise.mistakes}) >= 4
    for mistake in exercise.mistakes:
        assert len(re.findall(r"[.?](?: |$)", mistake.explanation)) == 2, mistake.name
        with warnings.catch_warnings(action="ignore"):
            tried = [(case, examination.attempt(mistake.function, case)) for case in cases]
            assert any(examination.judge(*each) for each in tried), mistake.name
            assert not all(outcome.error for _, outcome in tried), "any crash would get this name"
            assert examination.mistake_behind(tried).name == mistake.name


def mutations(source):
    """Each operator, number and flag of the functions' bodies changed in turn."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.AnnAssign):
            node.annotation = ast.Name("object")
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    for parent in [n for each in functions for line in each.body for n in ast.walk(line)]:
        if isinstance(parent, ast.keyword) and parent.arg == "strict":  # of zip, on equal lengths
            continue
        changes = []
        if type(getattr(parent, "op", None)) in SWAPS:
            changes.append((parent, "op", SWAPS[type(parent.op)]()))
        if isinstance(parent, ast.Compare) and type(parent.ops[0]) in SWAPS:
            changes.append((parent, "ops", [SWAPS[type(parent.ops[0])](), *parent.ops[1:]]))
        for child in ast.iter_child_nodes(parent):
            if isinstance(child, ast.Constant) and isinstance(child.value, int | float):
                other = not child.value if isinstance(child.value, bool) else child.value + 1
                changes.append((child, "value", other))
        for node, field, other in changes:
            before, original = ast.unparse(parent), getattr(node, field)
            setattr(node, field, other)
            yield f"{before} -> {ast.unparse(parent)}", ast.unparse(tree)
            setattr(node, field, original)


def test_every_mutation_of_the_solution_fails(sheet, check):
    mutants = list(mutations(standalone(sheet.load().solution)))
    assert mutants
    survivors = {
        change
        for change, source in mutants
        if check(sheet.name, source, explain=False, seconds=0.3).passed
    }
    assert survivors == set(run_path(str(answers_path(sheet))).get("EQUIVALENT", ()))
