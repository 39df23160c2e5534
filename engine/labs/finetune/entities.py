"""Entities from tags, and their F1, as the CoNLL shared tasks count them.

An entity is right only if its type and both its ends are. Most words are in none, so the share
of right tags flatters a tagger. One rule reads IOB1, IOB2, IOE, BIOES, BILOU and BMES.
"""

import re
from collections.abc import Collection, Sequence

from nlplab.engine.inspect.confusion import ClassScore

OUTSIDE = "O"
BEGIN, INSIDE, END, SINGLE = "BIES"
SYNONYMS = {"M": INSIDE, "L": END, "U": SINGLE, "W": SINGLE}
_PREFIXED = re.compile(r"([BIESMLUW])(?:[-_](.+))?", re.IGNORECASE)

Entity = tuple[str, int, int]  # its type, its first word and its last
Sentences = Sequence[Sequence[str]]  # of tags


def split_tag(tag: str) -> tuple[str, str]:
    """The word's place in its entity, and the entity's type. A bare `PER` is `I-PER`."""
    if tag.upper() == OUTSIDE:
        return OUTSIDE, ""
    if not (parts := _PREFIXED.fullmatch(tag)):
        return INSIDE, tag
    place = parts[1].upper()
    return SYNONYMS.get(place, place), parts[2] or ""


def entities(tags: Sequence[str]) -> list[Entity]:
    found: list[Entity] = []
    last_place, last_type = OUTSIDE, ""
    for index, tag in enumerate(tags):
        place, entity_type = split_tag(tag)
        if place in (INSIDE, END) and last_place in (BEGIN, INSIDE) and entity_type == last_type:
            found[-1] = entity_type, found[-1][1], index
        elif place != OUTSIDE:
            found.append((entity_type, index, index))
        last_place, last_type = place, entity_type
    return found


def entity_scores(golds: Sentences, guesses: Sentences) -> dict[str, float]:
    """Over all entities together, from 0 to 100."""
    total = _score("", _all_entities(golds), _all_entities(guesses))
    return {"f1": total.f1, "precision": total.precision, "recall": total.recall}


def scores_by_type(golds: Sentences, guesses: Sentences) -> list[ClassScore]:
    wanted, found = _all_entities(golds), _all_entities(guesses)
    return [
        _score(name, {e for e in wanted if e[0] == name}, {e for e in found if e[0] == name})
        for name in sorted({entity[0] for entity in wanted | found})
    ]


def _all_entities(sentences: Sentences) -> set[Entity]:
    """With their places counted through all the sentences."""
    return set(entities([tag for tags in sentences for tag in (*tags, OUTSIDE)]))


def _score(name: str, wanted: set[Entity], found: set[Entity]) -> ClassScore:
    return ClassScore.of(name or "span", len(wanted & found), len(found), len(wanted))


def has_place(tag: str) -> bool:
    """Whether the tag says where its word stands in an entity, as `B-PER` and `O` do."""
    return tag.upper() == OUTSIDE or _PREFIXED.fullmatch(tag) is not None


def are_entity_tags(tags: Collection[str], commonest: str = "") -> bool:
    """Whether a set of tags marks spans. A stray one, such as `X` or `[PAD]`, changes nothing."""
    if commonest.upper() == OUTSIDE:
        return True
    placed = [tag for tag in tags if has_place(tag)]
    return len(placed) > max(1, 0.6 * len(tags)) and any(tag[0] in "BIbi" for tag in placed)
