"""The vectors lab's entry in the catalogue."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nlplab.engine.labs import Lab
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import Value, automatic, setting

if TYPE_CHECKING:
    from nlplab.engine.runs.models import Model


@dataclass(frozen=True)
class VectorSettings:
    method: str = setting(
        "skipgram",
        _("Learn to predict nearby words, or count them and take a truncated SVD."),
        choices=("skipgram", "svd"),
        shape=True,
    )
    dim: int = setting(100, _("Numbers in each vector (svd: 200)."), low=1, high=2000, shape=True)
    window: int = setting(5, _("Words on each side that are near (svd: 10)."), low=1, high=100)
    min_count: int | None = automatic(
        int,
        _("Leave out words seen fewer times. auto: 5, or 1 in a text of under 20,000 words."),
        low=1,
        high=1e9,
        also_auto=0,
        shape=True,
    )
    max_words: int = setting(
        200_000, _("Keep at most so many of the commonest words."), low=2, high=1e7, shape=True
    )
    simplify: bool = setting(False, _("Read traditional Chinese as simplified."), shape=True)
    epochs: int | None = automatic(
        int,
        _("Exactly so many passes (svd: power iterations), with no time cap."),
        low=1,
        high=1e6,
        also_auto=0,
        length=True,
    )
    subsample: float = setting(
        1e-3, _("Thin out words above this share of the text; 0 keeps all."), low=0, high=1
    )
    negatives: int = setting(5, _("skipgram: negatives drawn for each true pair."), low=1, high=100)
    learning_rate: float = setting(0.025, _("skipgram: the first learning rate."), low=0, high=1e30)
    weight_decay: float = setting(
        0.009, _("skipgram: pull towards zero, from the sixth pass on. word2vec: 0."), low=0, high=1
    )
    batch_words: int = setting(1024, _("skipgram: words in one step."), low=16, high=100_000)
    weighting: str = setting(
        "ppmi", _("svd: positive PMI, or the plain counts."), choices=("ppmi", "raw")
    )
    power: float = setting(
        0.75, _("svd: each direction is scaled by its singular value to this power."), low=0, high=1
    )

    @staticmethod
    def presets(given: Mapping[str, Value]) -> dict[str, Value]:
        if given.get("method") != "svd":
            return {}
        raw: dict[str, Value] = {"subsample": 0.0, "power": 1.0}  # as the textbook does it
        return {"dim": 200, "window": 10} | (raw if given.get("weighting") == "raw" else {})


def file_model(spec: str) -> "Model | None":
    """Any file that is named as a model is taken to hold GloVe or word2vec vectors."""
    from nlplab.engine.runs.models import Model

    path = Path(spec).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return None
    return Model("vectors", str(path), written=path.stat().st_mtime)


LAB = Lab(
    name="vectors",
    summary=_("Word vectors from any text, by skip-gram or by counting and SVD."),
    example="nlplab train vectors --data wikitext-2 --method skipgram --epochs 5",
    settings=VectorSettings,
    reader="nlplab.engine.labs.vectors.data:CorpusReader",
    trainer="nlplab.engine.labs.vectors.trainer:make_trainer",
    opener="nlplab.engine.labs.vectors.model:load_vectors",
    kept=3,
    scorer="nlplab.engine.labs.vectors.scoring:score",
    starter="vectors-en",
    datasets=("wikitext-2", "gutenberg", "wikitext-2+gutenberg", "chinese-classics", "luxun"),
    unit=N_("words"),
    exports={"word2vec": "nlplab.engine.labs.vectors.model:export_word2vec"},
    foreign=file_model,
)
