"""From what the user calls MODEL to an object that can be asked questions.

MODEL is a run, a run's folder, RUN@STEP, a starter, a published model, or a lab's foreign model.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar

from nlplab.engine.errors import InputError
from nlplab.engine.hub.names import HUB_LAB, published
from nlplab.engine.inspect.protocols import OpenModel
from nlplab.engine.labs import PUBLISHED, Family, all_labs, entry, find_lab
from nlplab.engine.messages import _, join_or
from nlplab.engine.runs.models import Model, find_stored_model
from nlplab.engine.runs.starters import starter_for

if TYPE_CHECKING:
    from nlplab.engine.data.sources import Source
    from nlplab.engine.training.trainer import Report

T = TypeVar("T")


def find_model(spec: str | None, *labs: str, text: str = "") -> Model:
    """The model that `spec` names, which must belong to one of `labs` if any are given.

    Without a `spec`, the first lab's starter for the script of `text`. This reads no weights.
    """
    model = _resolve(spec or starter_for(text, find_lab(labs[0]).starter))
    if labs and model.lab not in labs:
        if model.lab == HUB_LAB:
            message = _("{model} belongs to Hugging Face; this needs {labs}.")
            raise InputError(message.format(model=model.name, labs=join_or(labs)))
        message = _("{model} belongs to the {lab} lab; this needs {labs}.")
        raise InputError(message.format(model=model.name, lab=model.lab, labs=join_or(labs)))
    return model


def open_model(model: Model | str, protocol: type[T]) -> T:
    """The model as a `protocol`: one of `inspect.protocols`, or the class that a lab opens."""
    model = find_model(model) if isinstance(model, str) else model
    if why_not := excuse(model, protocol):
        raise InputError(why_not)
    opened = _open(model)
    assert isinstance(opened, protocol)
    return opened


def excuse(model: Model, protocol: type) -> str:
    """Why the model does not answer this protocol. Empty if it does."""
    opened = _open(model)
    lacks = isinstance(opened, OpenModel) and opened.lacks(protocol)
    if isinstance(opened, protocol) and not lacks:
        return ""
    if issubclass(protocol, OpenModel):
        return _(protocol.lacking, model=model.name)
    return _("{model} belongs to another lab.", model=model.name)


def score_model(model: Model, source: "Source | None") -> "Report":
    """Without a `source`, on the data that it was trained on."""
    if source is None and model.lab == HUB_LAB:
        message = _("{model} was not trained here. Say what to score it on with --data.")
        raise InputError(message.format(model=model.name))
    report: Report = entry(_family(model).scorer)(model, source)
    return report


def _resolve(spec: str) -> Model:
    for name in (published, *(lab.foreign for lab in all_labs().values())):
        if name and (model := name(spec)):
            return model
    return find_stored_model(spec)


def _family(model: Model) -> Family:
    if model.lab != HUB_LAB:
        return find_lab(model.lab)
    from nlplab.engine.hub.files import read_config

    config = read_config(model.name)
    serving = (
        lab.served or lab for lab in all_labs().values() if lab.serves and lab.serves(config)
    )
    return next(serving, PUBLISHED)


def _open(model: Model) -> object:
    family = _family(model)
    return _keeping(family.opener, family.kept)(model)


@cache
def _keeping(opener: str, kept: int) -> Callable[[Model], object]:
    """The one place where opened models are kept."""
    return lru_cache(kept)(entry(opener))
