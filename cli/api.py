"""The labs from Python, for notebooks and scripts. docs/python.md has an example.

`model` is what the commands call MODEL; without it, the starter for the text's script. Bad input
raises `InputError`, a failed run `RunError`, and what a command would say aside is a warning.
Each function loads its own lab, so that importing this module costs next to nothing.
"""

import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from os import PathLike, fspath
from typing import TYPE_CHECKING, TypeVar

from nlplab.engine.data.lines import check_lines
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.inspect.protocols import Attends, FillsMasks, OpenModel, Samples, Translates
from nlplab.engine.models import find_model, open_model, score_model
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.starters import starter_for

if TYPE_CHECKING:
    from nlplab.engine.data.treebank import Tree
    from nlplab.engine.inspect.attention_map import AttentionMap
    from nlplab.engine.inspect.results import Suggestion
    from nlplab.engine.labs.finetune.results import Prediction
    from nlplab.engine.labs.vectors.model import Match

__all__ = ["InputError", "RunError"]
__all__ += ["analogy", "attend", "evaluate", "fill_mask", "generate", "neighbours", "parse"]
__all__ += ["predict", "show", "solve", "train", "translate"]

Name = str | PathLike[str]
P = TypeVar("P", bound=OpenModel)


def parse(text: str, model: Name | None = None) -> "list[Tree]":
    """A tree for each sentence of plain text or CoNLL-U."""
    from nlplab.engine.labs.parser.text import parse_text

    parsed = parse_text(_text(text), None if model is None else _open(model, "parser"))
    _warn(parsed.warnings)
    return parsed.trees


def translate(lines: str | Iterable[str], model: Name | None = None, beam: int = 5) -> list[str]:
    """A translation for each line. Many lines at once are several times faster than one by one."""
    from nlplab.console.inside import Translated, lines_of, translate_by_script
    from nlplab.engine.decoding.results import Search

    texts = lines_of(_text(lines)) if isinstance(lines, str) else list(map(_text, lines))
    search = Search(_count("beam", beam))

    def by(name: Name, some: Sequence[str]) -> Translated:
        return _asked(name, Translates).translate(some, search)

    found, notes = by(model, texts) if model else translate_by_script(texts, by)
    _warn(notes)
    return [each.translation for each in found]


def attend(
    text: str, model: Name | None = None, second: str | None = None
) -> "dict[str, AttentionMap]":
    """Attention by kind (cross, encoder, decoder)."""
    text, second = _text(text), _text(second or "")
    attention = _asked(model, Attends, text).attention(text, second)
    _warn(attention.notes)
    return {each.kind: each for each in attention.maps}


def fill_mask(text: str, model: Name | None = None, top: int = 5) -> "list[list[Suggestion]]":
    """The likeliest words for each [MASK]."""
    text, top = _text(text), _count("top", top)
    filled = _asked(model, FillsMasks, text).fill(text, top)
    _warn(filled.notes)
    return [blank.candidates for blank in filled.blanks]


def generate(
    text: str = "",
    model: Name | None = None,
    length: int = 200,
    temperature: float = 0.8,
    top_k: int = 0,
    top_p: float = 1.0,
    seed: int = 0,
) -> str:
    """The prompt and its continuation of at most `length` tokens. Temperature 0 is greedy."""
    from nlplab.engine.decoding.sampling import Sampling

    text, length = _text(text), _count("length", length, least=0)
    top_k, seed = _count("top_k", top_k, least=0), _count("seed", seed, least=0)
    if not (isinstance(temperature, Real) and isinstance(top_p, Real)):
        raise InputError("temperature and top_p are numbers.")
    sampling = Sampling(float(temperature), top_k, float(top_p), seed)
    sampled = _asked(model, Samples, text).sample(text, sampling, length)
    _warn(sampled.notes)
    return sampled.prompt + sampled.continuation


def predict(text: str, model: Name, second: str = "") -> "Prediction":
    """A fine-tuned model's class, tags or answer. `second` is the other sentence or the passage."""
    text, second = _text(text), _text(second)

    from nlplab.engine.labs.finetune.answers import Predicts
    from nlplab.engine.labs.finetune.predicting import predict_text

    prediction, notes = predict_text(_asked(model, Predicts).model, text, second)
    _warn(notes)
    return prediction


def neighbours(word: str, model: Name | None = None, top: int = 10) -> "list[Match]":
    from nlplab.engine.labs.vectors.model import WordVectors

    vectors = open_model(_open(model, "vectors", text=_text(word)), WordVectors)
    return vectors.neighbours(word, _count("top", top))


def analogy(a: str, b: str, c: str, model: Name | None = None, top: int = 10) -> "list[Match]":
    """`a` is to `b` as `c` is to what?"""
    from nlplab.engine.labs.vectors.model import WordVectors

    a, b, c = map(_text, (a, b, c))
    vectors = open_model(_open(model, "vectors", text=a + b + c), WordVectors)
    return vectors.analogy(a, b, c, _count("top", top))


def solve(problem: str, text: str) -> str:
    """The judge's answer to this input."""
    from nlplab.engine.contest import find_problem
    from nlplab.engine.files import decode

    instance = find_problem(problem).read(decode(_string(text).encode(), "the text"), "the text")
    _warn(instance.notes())
    return instance.answer()


def train(
    lab: str,
    data: Name = "demo",
    *,
    seconds: float | None = None,
    steps: int | None = None,
    name: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    encoding: str = "utf-8",
    **settings: object,
) -> str:
    """Train to the end, and return the run's name. An interrupt stops and saves it."""
    from nlplab.engine import launch
    from nlplab.engine.runs.config import Budget
    from nlplab.engine.runs.events import History

    # As plain numbers: NumPy's cannot be written to the run's config.json.
    steps, threads = (None if n is None else int(n) for n in (steps, threads))
    budget, seed = Budget(None if seconds is None else float(seconds), steps), int(seed)
    config = launch.configure(lab, settings, fspath(data), encoding, budget, seed, threads, device)
    run = launch.start(config, name)
    try:
        launch.raise_if_failed(run, launch.wait(run))
    except KeyboardInterrupt:
        run.stop_flag.touch()
        raise
    _warn(History(run.events_path).notes)
    return run.name


def evaluate(model: Name, data: Name | None = None, encoding: str = "utf-8") -> dict[str, float]:
    """The scores of `nlplab eval`."""
    from nlplab.engine.data.sources import Source

    found = _open(model)
    source = None if data is None else Source.named(fspath(data), encoding)
    report = score_model(found, source)
    _warn(report.notes)
    if report.synthetic:
        _warn(["These scores are on synthetic data."])
    return dict(report.scores)


def show(result: "Tree | AttentionMap", layer: int = -1, head: int | None = None) -> None:
    """Draw a tree, or one layer of attention: one head (from 0), or the mean of them."""
    from nlplab.console.streams import print_picture
    from nlplab.engine.data.treebank import Tree
    from nlplab.engine.inspect.attention_map import AttentionMap
    from nlplab.tui.render.attention import head_heatmap
    from nlplab.tui.render.heatmap import Whole
    from nlplab.tui.render.tree import TreePicture

    if isinstance(result, Tree):
        print_picture(TreePicture(result))
        return
    if not isinstance(result, AttentionMap):
        raise InputError("show takes one tree or one map, such as attend(text)['cross'].")
    layers, heads = result.weights.shape[:2]
    if not (-layers <= layer < layers and 0 <= (head or 0) < heads):
        raise InputError(f"This map has layers 0 to {layers - 1} and heads 0 to {heads - 1}.")
    print_picture(Whole(head_heatmap(result, layer, head)))


def _text(text: object) -> str:
    string = _string(text)
    check_lines(string, "the text")
    return string


def _string(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected a string, not {quoted(repr(text))}.")
    return text


def _count(name: str, number: object, least: int = 1) -> int:
    if not isinstance(number, Integral) or int(number) < least:
        raise InputError(f"{name} is a whole number from {least}, not {quoted(repr(number))}.")
    return int(number)


def _open(model: Name | None, *labs: str, text: str = "") -> Model:
    found = find_model(None if model is None else fspath(model), *labs, text=text)
    if found.note:
        _warn([found.note])
    return found


def _asked(model: Name | None, protocol: type[P], text: str = "") -> P:
    return open_model(_open(model or starter_for(text, protocol.starter)), protocol)


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
