"""What a column of labels means: classes or scores, and which label stands for none."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from nlplab.engine.data.labels import label_key
from nlplab.engine.data.language import half_width
from nlplab.engine.data.tables import NUMBER
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs.finetune.formats.list_cells import structure
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import AUTO

MINUS_ONE = "-1"  # in Hugging Face's data sets, a row that has no label
MAX_CLASSES = 1000
NONE = "none"
# Of sets, a text has any number of classes.
CLASSES, SCORES, SETS = N_("classes"), N_("scores"), N_("sets")
EMPTY_CELLS = {"nan", "<na>", "#n/a", "null", "\\n"}  # as pandas, Excel and SQL write them
BETWEEN_LABELS = re.compile(r"[,;|，；、]|\s+(?=__label__)")


@dataclass
class Labelling:
    """What is `auto` is settled by the first labels that can tell."""

    kind: str  # CLASSES, SCORES or SETS
    skip_label: str

    def settle(self, labels: Sequence[str], pairs: bool, for_training: bool) -> None:
        if self.kind == AUTO:
            self.kind = SETS if are_sets(labels) else SCORES if are_scores(labels) else CLASSES
        if self.kind == CLASSES and self.skip_label == AUTO and MINUS_ONE in map(label_key, labels):
            is_class = for_training and _minus_one_is_a_class(labels, pairs)
            self.skip_label = NONE if is_class else MINUS_ONE

    def read(self, cell: str) -> tuple[str, ...]:
        return labels_in(cell) if self.kind == SETS else (_unlisted(cell),)

    def missing(self, labels: Collection[str], first_release: bool) -> set[str]:
        """Those that are no label. SNLI and OCNLI write - where the annotators disagreed."""
        marks = set() if self.skip_label in (AUTO, NONE) else {label_key(self.skip_label)}
        if not first_release:
            marks |= EMPTY_CELLS if self.kind == SETS else {*EMPTY_CELLS, ""}
        if "+" not in labels:
            marks.add("-")
        read = {cell: cell if first_release else _unlisted(cell) for cell in labels}
        return {
            cell
            for cell, label in read.items()
            if label_key(label) in marks or (self.kind == SCORES and as_number(label) is None)
        }

    def review(self, labels: Sequence[str], are_tags: bool) -> list[str]:
        """Refuse labels that cannot be learnt, and say what the user may not expect of the rest."""
        distinct = list({label_key(label): label for label in labels}.values())
        shown = ", ".join(distinct[:3])[:80]
        numbers = [number for number in map(as_number, distinct) if number is not None]
        numeric = len(numbers) == len(distinct)
        if len(set(numbers) if numeric else distinct) < 2:
            raise InputError(_("Every label is {label}: there is nothing to learn.", label=shown))
        if self.kind == SCORES and not are_tags:
            message = _(
                "The labels are scores from {low:g} to {high:g}, not classes: the model learns to "
                "come close to them."
            )
            return [message.format(low=min(numbers), high=max(numbers))]
        if len(distinct) > min(MAX_CLASSES, max(50, len(labels) / 2)):
            advice = (
                _("For amounts, use --labels scores.") if numeric else _("Is it the right column?")
            )
            message = _(
                "There are {count:,} different labels ({shown}, …), too many for classes. {advice}"
            )
            raise InputError(message.format(count=len(distinct), shown=shown, advice=advice))
        if self.kind == SETS and not are_tags:
            return [_("A text may have several labels: the model learns a yes or no for each.")]
        if are_tags and numeric:
            return [
                _("The tags are numbers. For entity F1, write them as O, B-PER, I-PER and so on.")
            ]
        return []


def as_number(label: str) -> float | None:
    spelt = half_width(label).replace("−", "-")
    number = float(spelt.replace(",", ".")) if NUMBER.fullmatch(spelt) else math.nan
    return number if math.isfinite(number) else None


def are_scores(labels: Collection[str]) -> bool:
    """Whole numbers may be the names of classes. Several numbers between them cannot."""
    known = {label: as_number(label) for label in set(labels)}
    numbers = [number for number in map(known.get, labels) if number is not None]
    nearly_all = len(numbers) >= 0.7 * len(labels)  # the rest are NA and the like
    return nearly_all and len(set(numbers)) > 2 and not all(map(float.is_integer, numbers))


def _listed(cell: str) -> list[str] | None:
    """The labels of a cell such as `["joy"]`, which is how annotation tools save even one."""
    value: Any = structure(cell) if cell else None
    if isinstance(value, dict) and list(value) == ["choices"]:
        value = value["choices"]
    if isinstance(value, list) and len(value) > 2 and all(each in (0, 1) for each in value):
        value = dict(enumerate(value))  # a 1 in each label's place
    if isinstance(value, dict) and all(each in (0, 1) for each in value.values()):
        value = [label for label, holds in value.items() if holds]  # as spaCy's `cats`
    if value is None:
        return None
    if isinstance(value, dict) or any(isinstance(each, list | dict) for each in value):
        raise InputError(
            _("{cell} is no label, list of labels or list of entities.", cell=quoted(cell, 60))
        )
    return [str(each) for each in value]


def _unlisted(cell: str) -> str:
    return cell if (labels := _listed(cell)) is None else ", ".join(sorted(labels))


def labels_in(cell: str) -> tuple[str, ...]:
    """`joy, love`, `joy|love` or `['joy', 'love']`."""
    parts = BETWEEN_LABELS.split(cell) if (found := _listed(cell)) is None else found
    return tuple(sorted({part.strip() for part in parts} - {""}))


def are_sets(cells: Sequence[str]) -> bool:
    """Whether cells hold several labels. `Food, Drink` is one if its parts recur nowhere else."""
    sets = {cell: set(map(label_key, labels_in(cell))) for cell in set(cells)}
    distinct = {label_key(cell): labels for cell, labels in sets.items()}
    uses = Counter(label for labels in distinct.values() for label in labels)
    several = [cell for cell in cells if len(sets[cell]) > 1]
    if are_scores(cells) and None not in map(as_number, several):  # the comma is a decimal one
        return False
    sure = sum(cell[0] in "[{" or min(map(uses.__getitem__, sets[cell])) > 1 for cell in several)
    return sure > 0.01 * len(cells) and 2 * sure >= len(several)


def _minus_one_is_a_class(labels: Sequence[str], pairs: bool) -> bool:
    """It is one in -1, 0, 1 for sentiment, and none in a few rows of inference data."""
    keys = [label_key(label) for label in labels]
    others = set(keys) - {MINUS_ONE}
    if len(others) < 2 or "-2" in others:
        return True
    share = keys.count(MINUS_ONE) / len(keys)
    if others == {"0", "1"}:
        return not pairs or share > 0.05
    return share > (0.2 if pairs or not all(map(str.isdecimal, others)) else 0.03)
