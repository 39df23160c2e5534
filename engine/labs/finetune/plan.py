"""What a run would learn from: the intake's report, and some examples as its base cuts them."""

from collections.abc import Mapping
from dataclasses import dataclass

from nlplab.engine.data.batching import spread
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.language import half_width
from nlplab.engine.data.pieces import Pieces
from nlplab.engine.data.report import DataReport
from nlplab.engine.data.sources import Source
from nlplab.engine.encoders.vocabulary import pieces_of
from nlplab.engine.labs.finetune.coverage import find_base
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import FinetuneSettings, split_base
from nlplab.engine.settings import build

SHOWN = 24  # examples
SHOWN_PIECES = 40  # of each text


@dataclass(frozen=True)
class CutExample:
    texts: list[list[str]]  # the pieces of one text, or of two
    target: str


@dataclass(frozen=True)
class Plan:
    report: DataReport
    base: str  # empty if no vocabulary was tried on the text, as with DNA
    examples: list[CutExample]


def plan_run(source: Source, settings: Mapping[str, object]) -> Plan:
    reader = ExampleReader(build(FinetuneSettings, settings))
    splits = Intake(source, reader).splits(with_test=True)
    base = next((guess.value for guess in splits.report.guesses if guess.setting == "base"), "")
    if not base:
        return Plan(splits.report, base, [])
    pieces = pieces_of(find_base(split_base(base)[1]))
    return Plan(splits.report, base, [_cut(each, pieces) for each in spread(splits.train, SHOWN)])


def _cut(example: Example, pieces: Pieces) -> CutExample:
    given = [half_width(text[: 20 * SHOWN_PIECES]) for text in (example.text, example.second)]
    texts = [pieces.labels(ids) for ids in pieces.ids(given) if ids]
    shown = [text if len(text) <= SHOWN_PIECES else [*text[:SHOWN_PIECES], "…"] for text in texts]
    return CutExample(shown, (" " if example.words else ", ").join(example.labels))
