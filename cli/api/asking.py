"""Asking a model. Where one text is taken, so is a list, which gives a list of results."""

from collections.abc import Sequence
from itertools import groupby
from numbers import Real
from typing import TYPE_CHECKING

from nlplab.api.arguments import Inputs, Name, Texts, asked, count, found_model, string, warn
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import Attends, FillsMasks, Generates, Samples, Translates
from nlplab.engine.messages import _
from nlplab.engine.models import open_model
from nlplab.engine.runs.starters import starter_for

if TYPE_CHECKING:
    from nlplab.engine.data.treebank import Tree
    from nlplab.engine.decoding.open_search import OpenSearch
    from nlplab.engine.inspect.attention_map import AttentionMap
    from nlplab.engine.inspect.results import Suggestion
    from nlplab.engine.labs.finetune.results import Prediction
    from nlplab.engine.labs.vectors.model import Match


def parse(text: Texts, model: Name | None = None) -> "list[Tree] | list[list[Tree]]":
    """A tree for each sentence of plain text or CoNLL-U."""
    from nlplab.engine.labs.parser.text import parse_texts

    inputs, chosen = Inputs(text), None if model is None else found_model(model, "parser")
    trees, notes = parse_texts([each for (each,) in inputs.rows], chosen)
    if not (inputs.are_lists or trees[0]):
        raise InputError(_("There is nothing to parse in the text."))
    warn(notes)
    return inputs.shaped(trees)


def translate(lines: Texts, model: Name | None = None, beam: int = 5) -> list[str]:
    """A translation for each line. Many lines at once are several times faster than one by one."""
    from nlplab.console.inside import Translated, lines_of, translate_by_script
    from nlplab.engine.decoding.results import Search

    inputs = Inputs(lines)
    texts = [text for (text,) in inputs.rows] if inputs.are_lists else lines_of(inputs.rows[0][0])
    search = Search(count("beam", beam))

    def by(name: Name, some: Sequence[str]) -> Translated:
        return asked(name, Translates).translate(some, search)

    found, notes = by(model, texts) if model else translate_by_script(texts, by)
    warn(notes)
    return [each.translation for each in found]


def attend(
    text: Texts, model: Name | None = None, second: Texts | None = None
) -> "dict[str, AttentionMap] | list[dict[str, AttentionMap]]":
    """Attention by kind (cross, encoder, decoder)."""
    inputs, found = Inputs(text, "" if second is None else second), []
    for first, other in inputs.rows:
        attention = asked(model, Attends, first).attention(first, other)
        warn(attention.notes)
        found.append({each.kind: each for each in attention.maps})
    return inputs.shaped(found)


def fill_mask(
    text: Texts, model: Name | None = None, top: int = 5
) -> "list[list[Suggestion]] | list[list[list[Suggestion]]]":
    """The likeliest words for each [MASK]."""
    inputs, top, found = Inputs(text), count("top", top), []
    texts = [each for (each,) in inputs.rows]
    for name, some in groupby(texts, lambda each: model or starter_for(each, FillsMasks.starter)):
        opened = asked(name, FillsMasks)
        for filled in opened.fill_all([opened.read_masked(each) for each in some], top):
            warn(filled.notes)
            found.append([blank.candidates for blank in filled.blanks])
    return inputs.shaped(found)


def generate(
    text: Texts = "",
    model: Name | None = None,
    length: int = 200,
    temperature: float = 0.8,
    top_k: int = 0,
    top_p: float = 1.0,
    seed: int = 0,
) -> str | list[str]:
    """The prompt and its continuation of at most `length` tokens. Temperature 0 is greedy."""
    from nlplab.engine.decoding.sampling import Sampling

    inputs, length = Inputs(text), count("length", length, least=0)
    top_k, seed = count("top_k", top_k, least=0), count("seed", seed, least=0)
    if not (isinstance(temperature, Real) and isinstance(top_p, Real)):
        raise InputError(_("temperature and top_p are numbers."))
    sampling = Sampling(float(temperature), top_k, float(top_p), seed)
    found = []
    for (prompt,) in inputs.rows:
        sampled = asked(model, Samples, prompt).sample(prompt, sampling, length)
        warn(sampled.notes)
        found.append(sampled.prompt + sampled.continuation)
    return inputs.shaped(found)


def decoder(text: Texts, model: Name | None = None) -> "OpenSearch | list[OpenSearch]":
    """A translator or a GPT that has read the text, for a search of your own."""
    from nlplab.engine.decoding.open_search import OpenSearch

    inputs, found = Inputs(text), []
    for (each,) in inputs.rows:
        generation = asked(model, Generates, each).generation(each)
        warn(generation.notes)
        found.append(OpenSearch(generation))
    return inputs.shaped(found)


def predict(text: Texts, model: Name, second: Texts = "") -> "Prediction | list[Prediction]":
    """A fine-tuned model's class, tags or answer. `second` is the other sentence or the passage."""
    inputs = Inputs(text, second)

    from nlplab.engine.labs.finetune.answers import Predicts
    from nlplab.engine.labs.finetune.predicting import predict_texts

    predictions, notes = predict_texts(asked(model, Predicts).model, inputs.rows)
    warn(notes)
    return inputs.shaped(predictions)


def neighbours(
    word: Texts, model: Name | None = None, top: int = 10
) -> "list[Match] | list[list[Match]]":
    from nlplab.engine.labs.vectors.model import WordVectors

    inputs, top, found = Inputs(word), count("top", top), []
    for (each,) in inputs.rows:
        vectors = open_model(found_model(model, "vectors", text=each), WordVectors)
        found.append(vectors.neighbours(each, top))
    return inputs.shaped(found)


def analogy(
    a: Texts, b: Texts, c: Texts, model: Name | None = None, top: int = 10
) -> "list[Match] | list[list[Match]]":
    """`a` is to `b` as `c` is to what?"""
    from nlplab.engine.labs.vectors.model import WordVectors

    inputs, top, found = Inputs(a, b, c), count("top", top), []
    for first, second, third in inputs.rows:
        chosen = found_model(model, "vectors", text=first + second + third)
        found.append(open_model(chosen, WordVectors).analogy(first, second, third, top))
    return inputs.shaped(found)


def solve(problem: str, text: Texts) -> str | list[str]:
    """The judge's answer to this input."""
    from nlplab.engine.contest import find_problem
    from nlplab.engine.files import decode

    inputs, kind, answers = Inputs(text, check=string), find_problem(problem), []
    for (each,) in inputs.rows:
        instance = kind.read(decode(each.encode(), _("the text")), _("the text"))
        warn(instance.notes())
        answers.append(instance.answer())
    return inputs.shaped(answers)
