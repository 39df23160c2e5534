"""`nlplab neighbours`, `analogy`, `word-map` and `cooccur`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, Text
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

if TYPE_CHECKING:
    from nlplab.engine.labs.vectors.model import Match, WordVectors

Vectors = Annotated[
    str | None,
    Option(
        "--model",
        metavar="MODEL",
        help="A run, RUN@STEP, or a GloVe or word2vec text file. Default: a starter, by script.",
    ),
]
Top = Annotated[int, Option(min=1, max=10_000, help="How many words to list.")]
MAP_HEIGHT = 22


def register(app: Typer) -> None:
    for command in (neighbours, analogy, word_map, cooccur):
        app.command()(command)


def neighbours(
    word: Annotated[str | None, Argument(help="Without WORD or --file: standard input.")] = None,
    model: Vectors = None,
    top: Top = 10,
    file: Annotated[Path | None, Option("--file", help="One word a line.")] = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """List the words whose vectors point most nearly the same way as WORD's.

    Example: nlplab neighbours king
    """
    from nlplab.console.streams import read_input, say

    text, name = read_input(word, file, encoding)
    words = [line.strip() for line in text.split("\n") if line.strip()]
    if word and word.isspace():  # some files have a vector for a space
        words = [word]
    if not words:
        raise InputError(_("There is no word in {name}.", name=name))
    vectors = _open(model, "".join(words))
    unknown = [each for each in dict.fromkeys(words) if vectors.find(each) is None]
    if len(unknown) == len(set(words)):
        raise vectors.unknown(unknown[0])
    if unknown:
        message = _("{count:,} word(s) get no neighbours. {why}")
        say(message.format(count=len(unknown), why=vectors.unknown(unknown[0])))
    lists = {w: [] if vectors.find(w) is None else vectors.neighbours(w, top) for w in words}
    found = [{"word": each, "neighbours": lists[each]} for each in words]
    _show(lists, found if word is None else found[0], export, as_json)


def analogy(
    a: str,
    b: str,
    c: str,
    model: Vectors = None,
    top: Top = 10,
    export: Export = None,
    as_json: Json = False,
) -> None:
    """A is to B as C is to what? Lists the words nearest to B - A + C.

    Example: nlplab analogy france paris germany
    """
    answers = _open(model, a + b + c).analogy(a, b, c, top)
    found = {"a": a, "b": b, "c": c, "answers": answers}
    _show({f"{a} : {b} = {c} : ?": answers}, found, export, as_json)


def word_map(
    words: Annotated[
        list[str] | None, Argument(help="A comma starts a new colour. Default: a sample.")
    ] = None,
    model: Vectors = None,
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Draw words on a plane, along the two directions in which their vectors differ most.

    Example: nlplab word-map king queen prince, france italy spain, red blue green
    """
    from nlplab.console.results import print_result
    from nlplab.engine.labs.vectors import projection
    from nlplab.tui.render.word_map import MapPicture

    vectors = _open(model, "".join(words or ()))
    text = " ".join(words or [projection.suggested_words(vectors)])
    chosen, unknown = projection.chosen_words(vectors, text)
    if unknown or not chosen:
        raise vectors.unknown(unknown[0] if unknown else text)
    found = projection.word_map(vectors, chosen)
    picture = MapPicture(found, height=max(MAP_HEIGHT, len(chosen) // 3))
    print_result(picture, found, export, as_json)


def cooccur(
    text: Text = None,
    window: Annotated[int, Option(min=1, max=100, help="Words on each side that are near.")] = 1,
    ppmi: Annotated[bool, Option("--ppmi", help="Show positive PMI, not the counts.")] = False,
    file: File = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Count how often the words of a few sentences stand near each other.

    Example: nlplab cooccur "Cats chase mice. Dogs chase cats."
    """
    from nlplab.console.results import print_result
    from nlplab.console.streams import read_input
    from nlplab.engine.labs.vectors.count_grid import count_grid
    from nlplab.tui.render.heatmap import Whole
    from nlplab.tui.render.word_map import grid_picture

    grid = count_grid(read_input(text, file, encoding)[0], window, ppmi)
    print_result(Whole(grid_picture(grid, centred=False)), grid, export, as_json)


def _open(model: str | None, text: str) -> "WordVectors":
    from nlplab.console.streams import named_model, say
    from nlplab.engine.labs.vectors.model import WordVectors
    from nlplab.engine.models import open_model

    vectors = open_model(named_model(model, "vectors", text=text), WordVectors)
    say(*vectors.notes)
    return vectors


def _show(lists: "dict[str, list[Match]]", found: object, export: Export, as_json: bool) -> None:
    from nlplab.console.results import print_result
    from nlplab.tui.render.word_map import MatchLists

    print_result(MatchLists(lists), found, export, as_json)
