"""`make messages`: bring the Chinese catalogue up to date with the code and assets, and compile it.

New messages are left with an empty `msgstr` in the .po file. Fill those in, and run it again.
"""

import ast
import io
import json
import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from nlplab.engine.messages import CHINESE, DOMAIN, paragraphs

ROOT = Path(__file__).parents[1]
PO = ROOT / "assets" / "locale" / CHINESE / "LC_MESSAGES" / f"{DOMAIN}.po"
MO = PO.with_suffix(".mo")
KEYWORDS = {"_": None, "N_": None, "Phrase": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}
DATE = datetime(2027, 1, 4, tzinfo=UTC)  # fixed, so that the same messages give the same bytes
HEADER = "# Simplified Chinese for nlplab, model-written. Its terms are in docs/chinese.md."


def calls(file, keywords, comment_tags, options):
    """Babel's own reader of Python does not see into f-strings before Python 3.12."""
    for node in ast.walk(ast.parse(file.read())):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in keywords:
            texts = tuple(each.value if is_text(each) else None for each in node.args)
            if texts and texts[0]:
                yield node.lineno, node.func.id, texts, []
        elif is_setting(node):
            yield node.lineno, "pgettext", ("setting", node.target.id.replace("_", " ")), []


def is_setting(node: ast.AST) -> bool:
    """A field of a lab's settings: `label_of` translates its name."""
    maker = getattr(node.value, "func", None) if isinstance(node, ast.AnnAssign) else None
    return getattr(maker, "id", "") in ("setting", "automatic")


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def command_help(file, keywords, comment_tags, options):
    """`help="..."`, and the docstrings of commands, which all end in an example."""
    for node in ast.walk(ast.parse(file.read())):
        text = ""
        if isinstance(node, ast.keyword) and node.arg == "help" and is_text(node.value):
            text = node.value.value
        elif isinstance(node, ast.FunctionDef) and "Example" in (ast.get_docstring(node) or ""):
            text = ast.get_docstring(node)
        for paragraph in paragraphs(text):
            if paragraph and not paragraph.startswith("Example: "):
                yield 0, "_", paragraph.removeprefix("\b\n"), []


def contest_terms(file, keywords, comment_tags, options):
    """What `T_` marks, and the names of a problem's SHAPES."""
    for node in ast.walk(ast.parse(file.read())):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "T_":
            yield 0, "pgettext", ("contest", node.args[0].value), []
        elif assigns(node, "SHAPES"):
            yield from ((0, "pgettext", ("contest", each.value), []) for each in node.value.elts)


def exercise_texts(file, keywords, comment_tags, options):
    """The docstrings of the file and its skeleton, and every sentence: hints and explanations."""
    module = ast.parse(file.read())
    skeleton = next((each.value.value for each in module.body if assigns(each, "SKELETON")), "")
    if not skeleton:
        return
    texts = [*paragraphs(ast.get_docstring(module)), *skeleton.split('"""')[1::2]]
    for node in ast.walk(module):
        if not isinstance(node, ast.Expr | ast.JoinedStr):  # a docstring, or part of a sentence
            literals = (each.value for each in ast.iter_child_nodes(node) if is_text(each))
            texts += [text for text in literals if text.endswith((".", "?"))]
    yield from ((0, "_", text, []) for text in texts)


def puzzle_title(file, keywords, comment_tags, options):
    yield 0, "_", Path(file.name).stem.replace("-", " "), []


def assigns(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == name


def markdown(file, keywords, comment_tags, options):
    for paragraph in paragraphs(file.read().decode()):
        yield 0, "_", paragraph, []


def has_words(text: str) -> bool:
    """A lesson's choice may be just a number, or a {placeholder}."""
    return any(map(str.isalpha, re.sub(r"\{.*?\}", "", text)))


def toml(*keys: str):
    """A reader of the texts that stand under these keys, at any depth."""

    def texts(value, wanted: bool):
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from texts(inner, key in keys)
        elif isinstance(value, list):
            for inner in value:
                yield from texts(inner, wanted)
        elif wanted and isinstance(value, str) and has_words(value):
            yield from paragraphs(value)

    def read(file, keywords, comment_tags, options):
        return ((0, "_", text, []) for text in texts(tomllib.load(file), wanted=False))

    return read


def arms(file, keywords, comment_tags, options):
    design = tomllib.load(file)
    for table in (design, design.get("quick", {}), design.get("full", {})):
        for name in table.get("arms", {}):
            yield 0, "pgettext", ("arm", name), []


LESSON_PROSE = "title", "about", "recap", "say", "ask", "do", "then", "label", "why"


def senses(file, keywords, comment_tags, options):
    for word in tomllib.load(file)["senses"].values():
        yield from ((0, "_", name, []) for name in word)


def notes(file, keywords, comment_tags, options):
    for event in map(json.loads, file):
        if event["kind"] == "note":
            yield 0, "_", event["text"], []


SOURCES = [
    ("cli/**/*.py", calls),
    ("cli/**/*.py", command_help),
    ("engine/**/*.py", calls),
    ("engine/contest/problems/*.py", contest_terms),
    ("engine/exercises/*/*.py", exercise_texts),
    ("tui/**/*.py", calls),
    ("assets/help/*.md", markdown),
    ("assets/catalogue.toml", toml("about", "licence", "supply")),
    ("assets/experiments/*.toml", toml("claim", "about")),
    ("assets/experiments/*.toml", arms),
    ("assets/lessons/*.toml", toml(*LESSON_PROSE)),
    ("assets/puzzles/*/*.txt", puzzle_title),
    ("assets/bert/samples.toml", senses),
    ("assets/models/*/events.jsonl", notes),
    ("assets/models/starters.toml", toml("learnt")),
]


def extract_messages() -> Catalog:
    """Every message, with no translation yet."""
    catalogue = Catalog(CHINESE, DOMAIN, HEADER, DOMAIN, creation_date=DATE, fuzzy=False)
    catalogue.revision_date = DATE
    catalogue.last_translator = catalogue.language_team = catalogue.msgid_bugs_address = DOMAIN
    for pattern, reader in SOURCES:
        for path in sorted(ROOT.glob(pattern)):
            with path.open("rb") as file:
                for _, message, _, context in extract(reader, file, KEYWORDS):
                    place = path.relative_to(ROOT).as_posix(), None
                    added = catalogue.add(message, locations=[place], context=context)
                    added.flags.clear()  # Babel takes "50% of" for a format
    return catalogue


def read_catalogue() -> Catalog:
    with PO.open("rb") as file:
        return read_po(file)


def compiled(catalogue: Catalog) -> bytes:
    write_mo(file := io.BytesIO(), catalogue)
    return file.getvalue()


def write_catalogue(catalogue: Catalog) -> None:
    with PO.open("wb") as file:
        write_po(file, catalogue, width=100, sort_by_file=True, include_lineno=False)
    MO.write_bytes(compiled(read_catalogue()))


def is_translated(message) -> bool:
    return bool(message.string[0] if message.pluralizable else message.string)


if __name__ == "__main__":
    known, messages = read_catalogue(), extract_messages()
    for message in messages:
        if message.id and (old := known.get(message.id, message.context)):
            message.string = old.string
    write_catalogue(messages)
    missing = sum(not is_translated(message) for message in messages)
    print(f"{len(messages):,} messages, {missing:,} of them still to translate in {PO}")
