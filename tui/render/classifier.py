"""Pictures of the two-layer network: its weights, mistakes, neighbours and gradients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from nlplab.engine.labs.images.browsing import Review, unit_responses
from nlplab.engine.labs.images.classifier import Classifier
from nlplab.engine.labs.images.demo import as_shown
from nlplab.engine.labs.images.examples import Examples, Inputs, Labelled
from nlplab.engine.labs.images.gradient_check import NUDGE, TOLERANCE, ParameterCheck
from nlplab.engine.labs.images.knn import Neighbours
from nlplab.engine.messages import _, pgettext
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.heatmap import Heatmap, Meaning, Whole
from nlplab.tui.render.pixels import Caption, Gallery
from nlplab.tui.render.plane import tinted

TABLE_COLUMNS = 8


def whole(picture: RenderableType) -> RenderableType:
    """For printing, where the height is no limit."""
    if isinstance(picture, Gallery):
        return replace(picture, largest=min(picture.largest, 24), height=1_000_000)
    return Whole(replace(picture, centred=False)) if isinstance(picture, Heatmap) else picture


def units_picture(model: Model, units: list[int], wanted: int = 24) -> Gallery | Heatmap:
    """What each of these hidden units looks for."""
    classifier = open_model(model, Classifier)
    if classifier.shape == [2]:
        responses = unit_responses(model, units)
        favoured = classifier.network.parameters["w2"][units].argmax(1)[:, None, None]
        shares = responses / np.maximum(responses.max((1, 2), keepdims=True), 1e-12)
        tiles = tinted(favoured, np.ceil(3 * shares).astype(int))
        return Gallery(tiles, (), wanted, 6, 16, blended=False)
    if len(classifier.shape) == 1:
        weights = classifier.templates(units).astype(np.float32)
        names = [name or f"#{number}" for number, name in enumerate(classifier.form.columns, 1)]
        reach = float(abs(weights).max()) or 1
        rows = [_("unit {number}", number=unit + 1) for unit in units]
        meaning = Meaning(
            _("hidden unit"), pgettext("network", "input"), _("weight, as a share of the largest")
        )
        return Heatmap(weights / reach, rows, names, low=-1, high=1, centred=True, meaning=meaning)
    templates = classifier.templates(units)
    spreads = np.sqrt(np.square(templates).mean((1, 2, 3), keepdims=True))
    return Gallery(128 + 44 * templates / np.maximum(spreads, 1e-30), (), wanted, 10)


def examples_picture(
    inputs: Inputs, captions: Sequence[Caption], columns: list[str], wanted: int
) -> Gallery | Table:
    """Images as a gallery, and rows of numbers as a table."""
    if inputs.ndim == 4:
        return Gallery(inputs, captions, wanted, 14)
    names = [name or f"#{number}" for number, name in enumerate(columns[:TABLE_COLUMNS], 1)]
    if len(columns) > TABLE_COLUMNS:
        names.append("…")
    table = _table(["", ""], names)
    for row, caption in zip(inputs, captions, strict=True):
        numbers = (Text(f"{value:.4g}") for value in row[:TABLE_COLUMNS])
        table.add_row(*(Text(fit(text, 24), ink) for text, ink in caption), *numbers)
    return table


def mistakes_picture(review: Review, rows: list[int], wanted: int = 12) -> RenderableType:
    if not rows:
        return Text(_("None."), "muted")
    guesses, labels = review.guesses, review.examples.labels
    captions = []
    for row in rows:
        guess = f"{review.classes[guesses[row]]} {review.confidence[row]:.0%}"
        truth = _("is {label}", label=review.classes[labels[row]])
        captions.append([_verdict(guess, guesses[row] == labels[row]), (truth, "muted")])
    return examples_picture(review.examples.inputs[rows], captions, review.columns, wanted)


def neighbours_picture(
    data: Labelled, queries: Examples, found: Neighbours, index: int
) -> Gallery | Table:
    """One example, then its neighbours."""
    label, guess, classes = queries.labels[index], found.guesses[index], as_shown(data.classes)
    near = data.splits["train"][found.rows[index]]
    captions: list[Caption] = [
        [
            (f"? {classes[label]}", "accent.bold"),
            _verdict(_("vote: {label}", label=classes[guess]), guess == label),
        ]
    ]
    for other, distance in zip(near.labels, found.distances[index], strict=True):
        away = f"{distance:,.0f}" if distance >= 100 else f"{distance:.3g}"
        captions.append(
            [
                _verdict(classes[other], other == label),
                (_("{distance} away", distance=away), "muted"),
            ]
        )
    inputs = np.concatenate([queries.inputs[index : index + 1], near.inputs])
    return examples_picture(inputs, captions, data.form.columns, len(inputs))


def checks_picture(checks: list[ParameterCheck]) -> RenderableType:
    table = _table(["", _("shape")], [_("tried"), _("analytic"), _("numeric"), _("rel. error"), ""])
    for check in checks:
        ink = "good" if check.passed else "bad.bold"
        table.add_row(
            Text(check.parameter, "accent.bold"),
            Text("×".join(map(str, check.shape)), "muted"),
            Text(str(check.checked)),
            Text(f"{check.analytic:.7e}"),
            Text(f"{check.numeric:.7e}"),
            Text(f"{check.error:.1e}", ink),
            Text("✓" if check.passed else "✕", ink),
        )
    failed = [check.parameter for check in checks if not check.passed]
    message = _("Backpropagation agrees with the numeric gradients to within {tolerance:g}.")
    verdict = Text(message.format(tolerance=TOLERANCE), "good")
    if failed:
        verdict = Text(
            _("The gradient of {names} does not pass.", names=", ".join(failed)), "bad.bold"
        )
    kinks = sum(check.kinks for check in checks)
    method = _(
        "Numeric is (loss(w + h) − loss(w − h)) / 2h, with h = {nudge:g}. Each row "
        "shows the entry that agrees least.",
        nudge=NUDGE,
    )
    if kinks:
        method += _(" Left out for sitting on a ReLU's kink: {count}.", count=kinks)
    return Group(table, Text(), verdict, Text(method, "muted"))


def _verdict(text: str, right: bool) -> tuple[str, str]:
    return (f"✓ {text}", "good") if right else (f"✕ {text}", "bad")


def _table(words: list[str], numbers: list[str]) -> Table:
    table = Table(box=None, header_style="muted", pad_edge=False)
    for name in words:
        table.add_column(Text(name), no_wrap=True)
    for name in numbers:
        table.add_column(Text(fit(name, 14)), justify="right", no_wrap=True)
    return table
