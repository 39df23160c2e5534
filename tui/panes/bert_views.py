"""What the BERT pane's views compute. All of it loads torch, and so runs in the background.

Results are kept, so that going back to a checkpoint does not open it again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from rich.console import Group, RenderableType
from rich.text import Text

from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.labels import label_key
from nlplab.engine.data.language import split_pair
from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.data.treebank import Tree
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.encoders.samples import find_uses, is_word, read_rows
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.inspect.protocols import (
    Attends,
    FillsMasks,
    Generates,
)
from nlplab.engine.inspect.results import Filled, HeadScores, Senses
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.unlabelled import TWO_TEXTS, typed_example
from nlplab.engine.labs.finetune.results import Prediction, Tagged
from nlplab.engine.models import excuse, open_model
from nlplab.engine.runs.models import Model
from nlplab.tui.render import masks, senses, syntax
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.render.predictions import prediction_picture
from nlplab.tui.render.text import visible

KEPT = 128  # results of each kind
QUICK_SYNTAX = 6e9  # operations
TREEBANKS = {False: "ud-english-ewt", True: "ud-chinese-gsdsimp"}


@dataclass(frozen=True)
class Shown:
    picture: RenderableType
    title: str
    subtitle: str = ""
    notes: list[str] = field(default_factory=list)
    text: str | None = None  # for the prompt, if the view chose it


@dataclass(frozen=True)
class Traits:
    """What a model can do."""

    fills: bool
    writes: bool
    task: str | None
    chinese: bool
    prompts: dict[str, str]


@lru_cache(maxsize=KEPT)
def traits(model: Model) -> Traits:
    opened = open_model(model, OpenEncoder)
    fills, writes = (not excuse(model, each) for each in (FillsMasks, Generates))
    task = opened.task if isinstance(opened, Predicts) else None
    return Traits(fills, writes, task, opened.is_chinese, opened.prompts)


@lru_cache(maxsize=KEPT)
def filled(model: Model, text: str, hide: int, top: int) -> Filled:

    return open_model(model, FillsMasks).fill(text, top, hide)


def masks_view(model: Model, text: str, hide: int, top: int, other: Model | None = None) -> Shown:
    found = filled(model, text, hide, top)
    hint = "←→ hide another word" * bool(found.blanks[0].true)
    return Shown(
        masks.FilledPicture(found, filled(other, text, hide, top) if other else None),
        "Fill in",
        hint,
        found.notes,
    )


@lru_cache(maxsize=KEPT)
def held_out_view(model: Model) -> Shown:

    sentences, origin = open_model(model, FillsMasks).fill_held_out()
    right = sum(each.blanks[0].true_rank == 1 for each in sentences)
    return Shown(masks.HeldOut(sentences), origin, f"{right} of {len(sentences)} right")


_attentions: dict[tuple[Model, str], Attention] = {}


def attention(model: Model, text: str) -> Attention:
    """One map can take 150 MB, so these are kept by size."""

    if (model, text) not in _attentions:
        while sum(m.weights.nbytes + 1e6 for a in _attentions.values() for m in a.maps) > 2e8:
            del _attentions[next(iter(_attentions))]
        _attentions[model, text] = open_model(model, Attends).attention(text)
    return _attentions[model, text]


@lru_cache(maxsize=KEPT)
def compared_senses(model: Model, text: str) -> Senses:
    """`text` is an example's name, or sentences, maybe after `word:`."""

    word, colon, rest = text.replace("：", ":", 1).partition(":")
    if is_word(word, []) and (word.lower() in rest.lower() or not colon):
        return open_model(model, OpenEncoder).senses(
            find_uses(word.strip(), read_rows(rest, "the text"))
        )
    return open_model(model, OpenEncoder).senses(find_uses("", read_rows(text, "the text")))


def senses_view(model: Model, text: str, layer: int) -> Shown:
    found = compared_senses(model, text)
    layer %= len(found.similarity)
    about = " · ".join(filter(None, [senses.verdict(found, layer), "←→ layer"]))
    title = f"{found.word} · cosines · {senses.layer_name(layer)}"
    return Shown(senses.SensesPicture(found, layer), title, about, found.notes)


@lru_cache(maxsize=KEPT)
def _predicted(model: Model, example: Example) -> tuple[Prediction, list[str]]:
    from nlplab.engine.labs.finetune.predicting import predict_example

    return predict_example(model, example)


def choose_example(model: Model, task: str, text: str, index: int) -> tuple[Example, str]:
    """The user's text, or else a dev example. A lone question is put to that example's passage."""
    from nlplab.engine.labs.finetune.predicting import dev_examples

    examples, origin = dev_examples(model, task)
    index %= len(examples)
    if not text:
        return examples[index], f"↑↓ {index + 1} of {len(examples)} · {origin}"
    if task == "qa" and len(split_pair(text)) == 1:
        return Example(text, examples[index].second), "↑↓ dev examples"
    return typed_example(task, text), "↑↓ dev examples"


def predict_view(
    model: Model, task: str, example: Example, hint: str, other: Model | None = None
) -> Shown:
    found, notes = _predicted(model, example)
    against = _predicted(other, example)[0] if other else None
    gold = Text()
    if isinstance(found, Tagged) and example.labels and not other:
        against = replace(found, tags=list(example.labels))
        pairs = zip(found.words, found.tags, example.labels, strict=True)
        wrong = [f"{word} is {true}" for word, tag, true in pairs if tag != true]
        gold = _gold(not wrong, ", ".join(wrong) or "the same")
    elif example.labels and task != "tag":
        gold = _gold(
            label_key(found.line) in map(label_key, example.labels), " / ".join(example.labels)
        )
    picture = prediction_picture(found, with_text=True, other=against)
    text = f"{example.text} || {example.second}" if task in TWO_TEXTS else example.text
    shown = Group(gold, picture) if gold else picture
    return Shown(shown, task, hint, notes, example.text if task == "qa" else text)


def _gold(right: bool, label: str) -> Text:
    return Text.assemble(
        ("✓ ", "good") if right else ("✕ ", "bad"), (f"gold: {visible(label)}", "muted")
    )


def side_by_side(view: str, models: Sequence[Model], sides: Sequence[Shown]) -> RenderableType:
    pictures = [side.picture for side in sides]
    for index, (model, side) in enumerate(zip(models, sides, strict=True)):
        if view == "masks":
            pictures[index] = Group(side.picture, "", held_out_view(model).picture)
        elif view in ("senses", "syntax"):
            headline = Text(side.subtitle.partition(" · ")[0], "gold")
            pictures[index] = Group(headline, side.picture)
    return SideBySide(models[0].label, pictures[0], models[1].label, pictures[1])


def usual_treebank(chinese: bool) -> Source:
    return Source(TREEBANKS[chinese] if catalogue()[TREEBANKS[chinese]].find() else DEMO)


@lru_cache(maxsize=2)
def _trees(source: Source) -> list[Tree]:
    from nlplab.engine.encoders.syntax import gold_trees

    return gold_trees(source)


@lru_cache(maxsize=KEPT)
def _head_scores(model: Model, source: Source) -> HeadScores:

    return open_model(model, OpenEncoder).head_scores(_trees(source), QUICK_SYNTAX)


def syntax_view(model: Model, source: Source) -> Shown:
    found = _head_scores(model, source)
    title = f"Heads against {found.arcs:,} arcs of {source.label}"
    return Shown(syntax.SyntaxPicture(found), title, syntax.summary(found))
