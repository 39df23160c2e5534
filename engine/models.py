"""What MODEL can name: a run, a run's folder, RUN@STEP, a starter, or a lab's foreign model."""

from nlplab.engine.errors import InputError
from nlplab.engine.labs import all_labs, find_lab
from nlplab.engine.runs.models import Model, find_stored_model


def find_model(spec: str | None, *labs: str) -> Model:
    """The model that `spec` names, which must belong to one of `labs` if any are given.

    Without a `spec`, the first lab's starter.
    """
    model = _resolve(spec or find_lab(labs[0]).starter)
    if labs and model.lab not in labs:
        raise InputError(
            f"{model.name} belongs to the {model.lab} lab; this needs {' or '.join(labs)}."
        )
    return model


def _resolve(spec: str) -> Model:
    for lab in all_labs().values():
        if lab.foreign and (model := lab.foreign(spec)):
            return model
    return find_stored_model(spec)
