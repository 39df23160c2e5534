"""What a column of labels means: classes or scores, and which label stands for none."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nlplab.engine.data.labels import label_key
from nlplab.engine.data.language import half_width
from nlplab.engine.data.tables import NUMBER
from nlplab.engine.errors import InputError
from nlplab.engine.settings import AUTO

MINUS_ONE = "-1"  # in Hugging Face's data sets, a row that has no label
MAX_CLASSES = 1000
NONE = "none"
CLASSES, SCORES = "classes", "scores"


@dataclass
class Labelling:
    """What is `auto` is settled by the first labels that can tell."""

    kind: str  # CLASSES or SCORES
    skip_label: str

    def settle(self, labels: Sequence[str], pairs: bool, for_training: bool) -> None:
        if self.kind == AUTO:
            self.kind = SCORES if are_scores(labels) else CLASSES
        if self.kind == CLASSES and self.skip_label == AUTO and MINUS_ONE in map(label_key, labels):
            is_class = for_training and _minus_one_is_a_class(labels, pairs)
            self.skip_label = NONE if is_class else MINUS_ONE

    def missing(self, labels: Collection[str]) -> set[str]:
        """Those that are no label. SNLI and OCNLI write - where the annotators disagreed."""
        marks = set() if self.skip_label in (AUTO, NONE) else {label_key(self.skip_label)}
        if "+" not in labels:
            marks.add("-")
        return {
            label
            for label in labels
            if label_key(label) in marks or (self.kind == SCORES and as_number(label) is None)
        }

    def review(self, labels: Sequence[str], are_tags: bool) -> list[str]:
        """Refuse labels that cannot be learnt, and say what the user may not expect of the rest."""
        distinct = list({label_key(label): label for label in labels}.values())
        shown = ", ".join(distinct[:3])[:80]
        numbers = [number for number in map(as_number, distinct) if number is not None]
        numeric = len(numbers) == len(distinct)
        if len(set(numbers) if numeric else distinct) < 2:
            raise InputError(f"Every label is {shown}: there is nothing to learn.")
        if self.kind == SCORES and not are_tags:
            return [
                f"The labels are scores from {min(numbers):g} to {max(numbers):g}, not classes: "
                "the model learns to come close to them."
            ]
        if len(distinct) > min(MAX_CLASSES, max(50, len(labels) / 2)):
            advice = "For amounts, use --labels scores." if numeric else "Is it the right column?"
            raise InputError(
                f"There are {len(distinct):,} different labels ({shown}, …), too many for classes. "
                + advice
            )
        if are_tags and numeric:
            return ["The tags are numbers. For entity F1, write them as O, B-PER, I-PER and so on."]
        return []


def as_number(label: str) -> float | None:
    spelt = half_width(label).replace("−", "-")
    number = float(spelt.replace(",", ".")) if NUMBER.fullmatch(spelt) else math.nan
    return number if math.isfinite(number) else None


def are_scores(labels: Collection[str]) -> bool:
    """Whole numbers may be the names of classes. Several numbers between them cannot."""
    numbers = [number for number in map(as_number, labels) if number is not None]
    nearly_all = len(numbers) >= 0.7 * len(labels)  # the rest are NA and the like
    return nearly_all and len(set(numbers)) > 2 and not all(map(float.is_integer, numbers))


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
