"""`nlplab attend`."""

import unicodedata
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Text
from nlplab.engine.data.lines import MAX_LINE
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.inspect.protocols import Attends, HasGates, HasPositions, Head, SwitchesHeads
from nlplab.engine.messages import _, join_list

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nlplab.engine.inspect.attention_map import Attention, AttentionMap


class Kind(StrEnum):
    CROSS = "cross"
    ENCODER = "encoder"
    DECODER = "decoder"
    POSITIONS = "positions"
    GATES = "gates"


def register(app: Typer) -> None:
    app.command()(attend)


def attend(
    text: Text = None,
    model: ModelName = None,
    file: File = None,
    second: Annotated[
        str | None,
        Option("--second", "--pair", help="BERT's second sentence, or a translation to force."),
    ] = None,
    kind: Annotated[
        Kind | None, Option(case_sensitive=False, help="Default: cross, if the model has it.")
    ] = None,
    layer: Annotated[int | None, Option(help="From 1. Default: the last.")] = None,
    head: Annotated[int | None, Option(help="From 1. Default: the mean of the heads.")] = None,
    every: Annotated[bool, Option("--all", help="Every layer and head at a glance.")] = False,
    words: Annotated[bool, Option("--words", help="Merge the pieces into words.")] = False,
    off: Annotated[
        list[str] | None,
        Option(metavar="KIND:LAYER:HEAD", help="Switch a head off, as in cross:2:1."),
    ] = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Draw what a model attends to. Each row is a token, and the columns are what it looks at.

    Example: nlplab attend "我不知道他住在哪里。" --words
    """
    from rich.console import Group
    from rich.text import Text as Line

    from nlplab.console import streams
    from nlplab.console.inside import asked_model
    from nlplab.engine.runs.starters import starter_for
    from nlplab.tui.render.text import visible

    content = streams.read_input(text, file, encoding)[0].strip()[:MAX_LINE].replace("\n", " ")
    if not content:
        raise InputError(_("There is no text to look at."))
    if kind in (Kind.GATES, Kind.POSITIONS) and off:
        raise InputError(_("--off works on attention, not on --kind {kind}.", kind=kind))
    if kind is Kind.GATES:
        attention = asked_model(model, HasGates, content).gates(content)
    elif kind is Kind.POSITIONS:
        attention = asked_model(model, HasPositions, content).positions(content)
    elif off:
        attention = _without(off, asked_model(model, SwitchesHeads, content), content, second)
    else:
        attention = asked_model(model, Attends, content).attention(content, second)
    streams.say(*attention.notes)
    name = model or starter_for(content, Attends.starter)
    maps = [each.merged() if words else each for each in _of_kind(attention, kind, name)]
    drawn = maps if kind else maps[:1]
    layers, heads = drawn[0].weights.shape[:2]
    at = _index("--layer", layer, layers), _index("--head", head, heads)
    if export or not as_json:
        parts = [part for each in drawn for part in _picture(each, *at, every)]
        if attention.output:
            parts.insert(0, Line(visible(attention.output), "good"))
        picture = Group(*parts)
        streams.save_picture(picture, export, notes=attention.notes)
        if not as_json:
            streams.print_picture(picture)
    if as_json:
        chosen = maps if at == (None, None) else [_narrowed(each, *at) for each in drawn]
        streams.print_json(replace(attention, maps=chosen))


def _without(off: list[str], model: SwitchesHeads, text: str, second: str | None) -> "Attention":
    usual = model.attention(text, second)
    changed = model.attention(text, second, frozenset(_head(spec, usual) for spec in off))
    if not usual.output:
        return changed
    return replace(
        changed, notes=[*changed.notes, _("With every head: {output}", output=usual.output)]
    )


def _head(spec: str, attention: "Attention") -> Head:
    shapes = {each.kind: each.weights.shape[:2] for each in attention.maps}
    heads = {
        f"{kind}:{layer + 1}:{head + 1}": (kind, layer, head)
        for kind, (layers, count) in shapes.items()
        for layer in range(layers)
        for head in range(count)
    }
    typed = unicodedata.normalize("NFKC", spec).lower()
    if typed not in heads:
        ranges = join_list(f"{kind}:1-{a}:1-{b}" for kind, (a, b) in shapes.items()) or _("none")
        message = _("--off {spec} is no head of this model. It has {ranges}.")
        raise InputError(message.format(spec=quoted(spec), ranges=ranges))
    return heads[typed]


def _of_kind(attention: "Attention", kind: Kind | None, name: str) -> "list[AttentionMap]":
    every = kind in (None, Kind.GATES, Kind.POSITIONS)
    if maps := [each for each in attention.maps if every or each.kind == kind]:
        return maps
    if kinds := join_list(each.kind for each in attention.maps):
        raise InputError(
            _("{name} has no {kind} attention, only: {kinds}.", name=name, kind=kind, kinds=kinds)
        )
    raise InputError(_("{name} has no attention. Try --kind gates.", name=name))


def _index(option: str, number: int | None, count: int) -> int | None:
    if number is not None and not 1 <= number <= count:
        message = _("{option} goes from 1 to {count} in this model, not {number}.")
        raise InputError(message.format(option=option, count=count, number=number))
    return None if number is None else number - 1


def _narrowed(attention: "AttentionMap", layer: int | None, head: int | None) -> "AttentionMap":
    layers, heads = (slice(None) if n is None else slice(n, n + 1) for n in (layer, head))
    return replace(attention, weights=attention.weights[layers, heads])


def _picture(
    attention: "AttentionMap", layer: int | None, head: int | None, every: bool
) -> "list[RenderableType]":
    from rich.text import Text as Line

    from nlplab.tui.render.attention import Overview, head_heatmap, head_title, kind_name
    from nlplab.tui.render.heatmap import Whole

    if every:
        title = Line(_("{kind} · every head", kind=kind_name(attention)), "accent.bold")
        return [title, Overview(attention, whole=True)]
    layer = len(attention.weights) - 1 if layer is None else layer
    title = Line(head_title(attention, layer, head), "accent.bold")
    return [title, Whole(head_heatmap(attention, layer, head))]
