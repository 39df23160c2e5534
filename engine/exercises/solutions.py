"""An exercise's solution as a file of its own: our plain version, with all that it uses."""

import ast
import inspect
import sys
from importlib import import_module
from pathlib import Path

from nlplab.engine.exercises.catalogue import bound_by
from nlplab.engine.exercises.exercise import Function


def standalone(function: Function) -> str:
    imports: set[str] = set()
    definitions: dict[tuple[Path, int], str] = {}  # what is used comes before its user
    seen: set[tuple[Path, int]] = set()

    def add(path: Path, name: str) -> None:
        source = path.read_text("utf-8")
        for node in _top_level(ast.parse(source)):
            if name not in bound_by(node):
                continue
            if isinstance(node, ast.Import | ast.ImportFrom):
                node.names = [node.names[bound_by(node).index(name)]]
                if isinstance(node, ast.ImportFrom) and str(node.module).startswith("nlplab."):
                    add(Path(inspect.getfile(import_module(str(node.module)))), name)
                else:
                    imports.add(ast.unparse(node))
            elif (place := (path, node.lineno)) not in seen:
                seen.add(place)
                first = node.lineno
                if isinstance(node, ast.FunctionDef):
                    node.decorator_list = []  # they tie it to the rest of nlplab
                elif isinstance(node, ast.ClassDef) and node.decorator_list:
                    first = node.decorator_list[0].lineno
                for each in ast.walk(node):
                    if isinstance(each, ast.Name) and each.id != "_":  # a throwaway, not gettext
                        add(path, each.id)
                definitions[place] = "\n".join(source.split("\n")[first - 1 : node.end_lineno])

    add(Path(inspect.getfile(inspect.unwrap(function))), function.__name__)
    groups = [
        sorted((line for line in imports if _is_standard(line) == standard), key=_import_order)
        for standard in (True, False)
    ]
    heading = "\n\n".join("\n".join(group) for group in groups if group)
    return "\n\n\n".join(filter(None, [heading, *definitions.values()])) + "\n"


def _top_level(module: ast.Module) -> list[ast.stmt]:
    """With what stands under `if TYPE_CHECKING`."""
    return [
        each for node in module.body for each in (node.body if isinstance(node, ast.If) else [node])
    ]


def _is_standard(line: str) -> bool:
    return line.split()[1].partition(".")[0] in sys.stdlib_module_names


def _import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from"), line
