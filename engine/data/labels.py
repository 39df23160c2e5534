"""When two labels name one class, and what is odd about a data set's classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache

from nlplab.engine.errors import first_few, quoted
from nlplab.engine.messages import _

Classes = dict[str, dict[str, int]]  # counts by class, then by split


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """`Positive` and `positive` are one class, and so are `1` and a spreadsheet's `1.0`."""
    key = unicodedata.normalize("NFKC", label).casefold()
    return re.sub(r"(?<=\d)[.,]0+(e\+?0+)?$|(?<=\w)\.$", "", key)


def count_classes(labels: Mapping[str, Counter[str]]) -> tuple[Classes, list[str]]:
    """From each split's labels: the classes under their commonest spellings, and a note if any
    was spelt in several ways."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for label, _count in sum(labels.values(), Counter[str]()).most_common():
        spellings[label_key(label)].append(label)
    classes = {
        names[0]: {split: sum(counts[name] for name in names) for split, counts in labels.items()}
        for names in spellings.values()
    }
    folded = [" = ".join(map(quoted, names[:4])) for names in spellings.values() if len(names) > 1]
    if not folded:
        return classes, []
    return classes, [_("Taken as one class: {spellings}.", spellings="; ".join(folded[:5]))]


def label_warnings(classes: Classes) -> list[str]:
    """Classes that training never shows, and those so rare that they may be slips."""
    sizes = {name: sum(counts.values()) for name, counts in classes.items()}
    unseen = [name for name, counts in classes.items() if not counts["train"]]
    few = min(10, sum(sizes.values()) / max(1, len(sizes)) / 10)
    rare = [name for name, size in sizes.items() if size < few and name not in unseen]

    def listed(names: list[str]) -> str:
        return first_few([f"{quoted(name)} ({sizes[name]:,})" for name in names], most=5)

    warnings = []
    if rare:
        warnings.append(
            _("Very rare classes, which may be slips: {classes}.", classes=listed(rare))
        )
    if unseen:
        warnings.append(_("Classes with no training example: {classes}.", classes=listed(unseen)))
    return warnings
