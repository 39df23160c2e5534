"""Every message has a translation, and one that fits."""

import ast
import runpy
from pathlib import Path
from string import Formatter
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]
tool = SimpleNamespace(**runpy.run_path(str(ROOT / "tools" / "messages.py")))


@pytest.fixture(scope="module")
def catalogue():
    return tool.read_catalogue()


def placeholders(text):
    try:
        return {name for _, name, _, _ in Formatter().parse(text) if name and name.isidentifier()}
    except ValueError:  # a lone brace: the message is never formatted
        return None


def test_every_message_is_translated_and_none_is_left_over(catalogue):
    wanted = {(each.id, each.context) for each in tool.extract_messages() if each.id}
    done = {(each.id, each.context) for each in catalogue if each.id and tool.is_translated(each)}
    assert wanted == done, "run `make messages`, and translate what it adds"


def test_the_compiled_catalogue_is_current(catalogue):
    assert tool.MO.read_bytes() == tool.compiled(catalogue), "run `make messages`"


def test_translations_keep_their_placeholders(catalogue):
    for each in catalogue:
        english, chinese = (
            (each.id[1], *each.string) if each.pluralizable else (each.id, each.string)
        )
        if english:
            assert placeholders(chinese) == placeholders(english), english


def own_nodes(scope):
    """Those of a scope, without the scopes inside it."""
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, SCOPES):
            yield from own_nodes(node)


SCOPES = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
SCOPES |= ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def shadowings(source):
    """Lines that call `_` where it is a throwaway variable, which mypy lets pass."""
    for scope in ast.walk(ast.parse(source)):
        if isinstance(scope, SCOPES) and any(
            (isinstance(node, ast.Name) and node.id == "_" and isinstance(node.ctx, ast.Store))
            or (isinstance(node, ast.arg) and node.arg == "_")
            for node in own_nodes(scope)
        ):
            calls = (node for node in ast.walk(scope) if isinstance(node, ast.Call))
            yield from (call.lineno for call in calls if getattr(call.func, "id", "") == "_")


def test_no_throwaway_variable_hides_the_function_that_translates():
    assert list(shadowings("def f():\n    a, _ = 1, 2\n    return _('x')")) == [3]
    for path in (path for name in ("cli", "engine", "tui") for path in (ROOT / name).rglob("*.py")):
        if "engine.messages" in (source := path.read_text("utf-8")):
            assert not list(shadowings(source)), path
