"""The exercises by name. Their texts are read without running their files, which may need torch.

So those texts are plain literals. `make messages` finds them, and they are translated here.
"""

import ast
import re
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from runpy import run_path
from typing import TYPE_CHECKING

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import read_text
from nlplab.engine.home import home_folder
from nlplab.engine.messages import N_, _, join_list, translate_paragraphs
from nlplab.engine.wrapping import cells, wrap

if TYPE_CHECKING:
    from nlplab.engine.exercises.exercise import Exercise

HERE = Path(__file__).parent
MAX_BYTES = 1 << 20  # of an exercise's file, or an answer's
COLUMNS = 79  # of a statement
ADDED = N_("Added")  # the track of a teacher's exercises
# Each track's folder, its title, and its exercises in the order in which to do them.
TRACKS = {
    "network": (N_("Network"), "softmax cross-entropy backprop nearest-neighbours"),
    "vectors": (N_("Vectors"), "cooccurrence skipgram analogies"),
    "parser": (N_("Parser"), "transitions oracle attachment-scores"),
    "translate": (
        N_("Translate"),
        "bpe learn-bpe lstm-cell attention causal-mask padding-mask multi-head-attention positions "
        "layer-norm block shifted-targets beam-search beam-step",
    ),
    "bert_and_gpt": (N_("BERT and GPT"), "choose-masks best-span top-p kv-cache"),
    "contest": (N_("Contest"), "zero-one-bfs best-ratio"),
}


@dataclass(frozen=True)
class Sheet:
    """What a learner is given."""

    name: str
    track: str  # in English
    title: str
    statement: str
    skeleton: str
    hints: list[str]  # each gives away more than the last
    function: str  # the one to write
    path: Path

    @property
    def file_name(self) -> str:
        """One that another answer can import."""
        return self.name.replace("-", "_") + ".py"

    def without_name(self, stem: str) -> str:
        """A file's stem less this exercise's name at either end: `ann_softmax` gives `ann`."""
        name = "[-_ ]?".join(map(re.escape, self.name.split("-")))
        return re.sub(rf"(?i)^{name}([-_ .]+|$)|[-_ .]+{name}$", "", stem)

    def load(self) -> "Exercise":
        if self.path.is_relative_to(HERE):
            names = vars(import_module(f"{__package__}.{self.path.parent.name}.{self.path.stem}"))
        else:
            names = run_path(str(self.path))
        exercise: Exercise = names["EXERCISE"]
        return exercise

    def write_skeleton(self, folder: Path) -> Path:
        """Write the file for the learner to fill in. One that exists is never touched."""
        path = folder / self.file_name
        statement = _wrapped(self.statement) if self.path.is_relative_to(HERE) else self.statement
        statement = statement.replace("\\", "\\\\").replace('"""', r"\"\"\"")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(f'"""{self.title}\n\n{statement}\n"""\n\n{self.skeleton}')
        except FileExistsError:
            raise InputError(_("{path} exists already, and is left as it is.", path=path)) from None
        return path


def _wrapped(statement: str) -> str:
    """A translation has each paragraph, or each item of a list, on one line."""
    lines = []
    for line in statement.split("\n"):
        if cells(line) <= COLUMNS:
            lines.append(line)
        elif item := re.fullmatch(r"(- |\d\. )(.*)", line):
            marker, indent = item[1], len(item[1])
            first, *rest = wrap(item[2], COLUMNS - indent)
            lines += [marker + first, *(" " * indent + each for each in rest)]
        else:
            lines += wrap(line, COLUMNS)
    return "\n".join(lines)


def read_sheet(path: Path, track: str) -> Sheet:
    try:
        module = ast.parse(read_text(path, limit=MAX_BYTES))
        values = {
            ast.unparse(each.targets[0]): each.value
            for each in module.body
            if isinstance(each, ast.Assign)
        }
        skeleton, hints = (ast.literal_eval(values[name]) for name in ("SKELETON", "HINTS"))
        title, statement = (ast.get_docstring(module) or "").split("\n\n", 1)
        function = re.findall(r"(?m)^def (\w+)", skeleton)[-1]
        values["EXERCISE"]
    except SyntaxError as error:
        raise InputError.at(path, error.lineno or 1, error.msg) from None
    except (KeyError, ValueError, TypeError, IndexError, RecursionError):
        message = _(
            "{path} is no exercise. That takes a docstring with a title and a statement, a "
            "SKELETON with a function in it, a list of HINTS, and an EXERCISE."
        )
        raise InputError(message.format(path=path)) from None
    name = path.stem.replace("_", "-").lower()
    return Sheet(name, track, title, statement, skeleton.lstrip("\n"), hints, function, path)


def _translated(sheet: Sheet) -> Sheet:
    return replace(
        sheet,
        title=_(sheet.title),
        statement=translate_paragraphs(sheet.statement),
        skeleton=re.sub(r'(?<=""").+(?=""")', lambda docstring: _(docstring[0]), sheet.skeleton),
        hints=[_(hint) for hint in sheet.hints],
    )


@cache
def _ours() -> list[Sheet]:
    return [
        _translated(read_sheet(HERE / folder / f"{name.replace('-', '_')}.py", title))
        for folder, (title, names) in TRACKS.items()
        for name in names.split()
    ]


def teachers_folder() -> Path:
    return home_folder() / "exercises"


def all_sheets() -> dict[str, Sheet]:
    added = [read_sheet(path, ADDED) for path in sorted(teachers_folder().glob("*.py"))]
    return {sheet.name: sheet for sheet in [*_ours(), *added]}


def find_sheet(name: str) -> Sheet:
    """By its name, or a teacher's by its file."""
    if name.lower().endswith(".py"):
        return read_sheet(Path(name).expanduser().absolute(), ADDED)
    sheets = all_sheets()
    if sheet := sheets.get(name.lower().replace("_", "-")):
        return sheet
    message = _("No exercise is called {name}. There are: {names}.")
    raise InputError(message.format(name=quoted(name), names=join_list(sheets)))


def sheets_answered(source: str, path: Path) -> list[Sheet]:
    """The exercises whose functions a file defines, less those that only help another."""
    try:
        uses = _definitions(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        uses = {name: set() for name in re.findall(r"(?m)^\s*def\s+(\w+)", source)}
    sheets = all_sheets().values()
    defined = [sheet for sheet in sheets if sheet.function in uses]
    if not defined:  # then its name may say, and `learn_bpe` is not `bpe`
        hinted = [sheet for sheet in sheets if sheet.without_name(path.stem) != path.stem]
        return sorted(hinted, key=lambda sheet: len(sheet.name))[-1:]
    named = [sheet for sheet in defined if sheet.file_name == path.name.lower()]
    helpers = {name for sheet in defined for name in _reached(sheet.function, uses)}
    return named or [sheet for sheet in defined if sheet.function not in helpers] or defined


def sheets_written(source: str) -> list[Sheet]:
    """The exercises for which a file has a `def`, if only as a helper."""
    names = re.findall(r"(?m)^def\s+(\w+)", source)
    return [sheet for sheet in all_sheets().values() if sheet.function in names]


def _definitions(module: ast.Module) -> dict[str, set[str]]:
    """Each name that the file's top level binds, and the names that its definition mentions."""
    uses: dict[str, set[str]] = {}
    for node in module.body:
        mentioned = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        uses |= dict.fromkeys(bound_by(node), mentioned)
    return uses


def bound_by(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Import() | ast.ImportFrom():
            return [(each.asname or each.name).partition(".")[0] for each in node.names]
        case ast.Assign() | ast.AnnAssign():
            names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            return [each.id for each in names if isinstance(each.ctx, ast.Store)]
    return []


def _reached(function: str, uses: dict[str, set[str]]) -> set[str]:
    found, waiting = {function}, [function]
    while waiting:
        new = uses.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found - {function}
