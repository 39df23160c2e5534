"""`translate`, `attend` and `tokenize` serve the models of several labs."""

from importlib import import_module
from types import ModuleType

from nlplab.console.streams import open_model
from nlplab.engine.runs.models import Model

# For each lab, the folder whose `inside.py` has `attention` and `generation`.
FOLDERS = {"translator": "translator", "bert": "bert", "finetune": "bert"}


def open_any(spec: str | None) -> Model:
    return open_model(spec, *FOLDERS)


def inside(model: Model) -> ModuleType:
    return import_module(f"nlplab.engine.labs.{FOLDERS[model.lab]}.inside")


def lines_of(text: str) -> list[str]:
    """Only a line feed ends a line, so that the output has as many as `wc -l` counts."""
    return text.removesuffix("\n").split("\n") if text else []
