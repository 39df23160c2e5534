"""Entities from tags, and their F1, as the CoNLL shared tasks count them.

An entity is right only if its type and both its ends are. Most words are in none, so the share
of right tags flatters a tagger. One rule reads IOB1, IOB2, IOE, BIOES, BILOU and BMES.
"""

import re
from collections.abc import Collection, Sequence

OUTSIDE = "O"
BEGIN, INSIDE, END, SINGLE = "BIES"
SYNONYMS = {"M": INSIDE, "L": END, "U": SINGLE, "W": SINGLE}
_PREFIXED = re.compile(r"([BIESMLUW])(?:[-_](.+))?", re.IGNORECASE)

Entity = tuple[str, int, int]  # its type, its first word and its last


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


def entity_scores(
    golds: Sequence[Sequence[str]], guesses: Sequence[Sequence[str]]
) -> dict[str, float]:
    """Over all sentences' entities together, from 0 to 100."""
    wanted, found = (
        {(sentence, entity) for sentence, tags in enumerate(side) for entity in entities(tags)}
        for side in (golds, guesses)
    )
    right = len(wanted & found)
    return {
        "f1": 200 * right / max(1, len(wanted) + len(found)),
        "precision": 100 * right / max(1, len(found)),
        "recall": 100 * right / max(1, len(wanted)),
    }


def has_place(tag: str) -> bool:
    """Whether the tag says where its word stands in an entity, as `B-PER` and `O` do."""
    return tag.upper() == OUTSIDE or _PREFIXED.fullmatch(tag) is not None


def are_entity_tags(tags: Collection[str], commonest: str = "") -> bool:
    """Whether a set of tags marks spans. A stray one, such as `X` or `[PAD]`, changes nothing."""
    if commonest.upper() == OUTSIDE:
        return True
    placed = [tag for tag in tags if has_place(tag)]
    return len(placed) > max(1, 0.6 * len(tags)) and any(tag[0] in "BIbi" for tag in placed)
