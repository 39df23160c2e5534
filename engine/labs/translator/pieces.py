"""A translator's subwords, for `tokenize`. This needs no torch."""

from functools import lru_cache

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.language import main_script
from nlplab.engine.data.subwords import Subwords
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.vocabulary import Vocabulary
from nlplab.engine.runs.models import Model


def vocabulary_in(checkpoint: Checkpoint, model: Model) -> Vocabulary:
    try:
        return Vocabulary.from_json(checkpoint.meta)
    except Exception:  # which is what `tokenizers` raises
        raise InputError(f"{model.label} is damaged: it holds no translator's subwords.") from None


@lru_cache(maxsize=4)
def _vocabulary(model: Model) -> Vocabulary:
    return vocabulary_in(model.load(), model)


def side_for(model: Model, text: str) -> str:
    """`source`, unless only the target is in the text's script."""
    source, target = _vocabulary(model).scripts
    return "target" if source != target == main_script(text) else "source"


def subwords(model: Model, side: str) -> Subwords:
    return _vocabulary(model).target if side == "target" else _vocabulary(model).source
