"""What a lab would make of some data, without training on it."""

from collections.abc import Mapping

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.report import DataReport
from nlplab.engine.data.sources import Source
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.settings import build


def preview(lab_name: str, source: Source, settings: Mapping[str, object]) -> DataReport:
    """Unlike training, this opens the test files too, to count their examples."""
    lab = find_lab(lab_name)
    reader = entry(lab.reader)(build(lab.settings, settings))
    return Intake(source, reader).splits(with_test=True).report
