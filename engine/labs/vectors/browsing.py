"""What the user typed, answered in full: a map, ranked lists, and help with unknown words."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from nlplab.engine.labs.vectors.model import Match, WordVectors
from nlplab.engine.labs.vectors.projection import WordMap, chosen_words, suggested_words, word_map
from nlplab.engine.messages import _
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model

DEPTH = 40  # words in a list
COMPARED = 10  # of those, between two models
SAMPLE_WORDS = 6
SIGNS = str.maketrans("，、：＝？＋－−\u3000", ",,:=?+-- ")
ANALOGIES = (  # the first that a model knows. The starters get the first of their language right
    *("france paris germany", "man king woman", "eat ate buy", "he his she"),
    *("中国 北京 日本", "父亲 母亲 哥哥", "他 他们 我"),
)


@dataclass(frozen=True)
class Nearby:
    asked: str
    map: WordMap
    lists: dict[str, list[Match]]
    remark: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)

    def top_lists(self) -> dict[str, list[Match]]:
        return {heading: matches[:COMPARED] for heading, matches in self.lists.items()}

    def newcomers(self, before: "Nearby") -> set[tuple[str, str]]:
        """Each (heading, word) of the top lists that `before` does not have in its own."""
        return self._entries() - before._entries()

    def moved(self, before: "Nearby") -> list[str]:
        """The headings whose nearest word is a newcomer."""
        new = self.newcomers(before)
        return [head for head, each in self.lists.items() if each and (head, each[0].word) in new]

    def _entries(self) -> set[tuple[str, str]]:
        return {(head, match.word) for head, each in self.top_lists().items() for match in each}


@lru_cache(maxsize=64)
def ask_words(model: Model, typed: str, for_map: bool) -> Nearby:
    """With nothing typed, about words that this model knows."""
    vectors = open_model(model, WordVectors)
    if not typed:
        typed = suggested_words(vectors)
        if not for_map:
            groups = typed.split(", ") if ", " in typed else typed.split()
            typed = " ".join(group.split()[0] for group in groups[:SAMPLE_WORDS])
    chosen, unknown = chosen_words(vectors, typed)
    found = word_map(vectors, chosen)
    lists = {word: vectors.neighbours(word, DEPTH) for word in chosen}
    return Nearby(typed, found, lists, _remark(vectors, unknown))


@lru_cache(maxsize=64)
def ask_analogy(model: Model, typed: str) -> Nearby:
    """`man king woman`, `man : king = woman : ?` and `king - man + woman` ask the same."""
    vectors = open_model(model, WordVectors)
    known = (each for each in ANALOGIES if not chosen_words(vectors, each)[1])
    typed = typed or next(known, " ".join((vectors.words * 3)[:3]))
    words = _analogy_words(typed)
    unknown = [word for word in words if vectors.find(word) is None]
    if len(words) != 3 or unknown:
        advice = _("Type three words, A B C: A is to B as C is to what?")
        remark = _remark(vectors, unknown) if len(words) == 3 else advice
        return Nearby(typed, word_map(vectors, {}), {}, remark)
    a, b, c = (vectors.words[vectors.index(word)] for word in words)
    answers = vectors.analogy(a, b, c, DEPTH)
    best = answers[0].word if answers else c
    found = word_map(vectors, {a: 0, b: 0, c: 1, best: 1})
    return Nearby(typed, found, {f"{a} : {b} = {c} : ?": answers}, links=[(a, b), (c, best)])


def _analogy_words(typed: str) -> list[str]:
    typed = typed.translate(SIGNS)
    # A minus between spaces is tried first, since a word may have a hyphen in it.
    for minus in (r" +- +", r" *- *"):
        if sum_ := re.fullmatch(rf" *(\S+?){minus}(\S+?) *\+ *([^\s=?]+)[ =?]*", typed):
            return [sum_[2], sum_[1], sum_[3]]
    return [word for word in re.split(r"[\s,:=?+]+", typed) if word.strip("-")]


def _remark(vectors: WordVectors, unknown: list[str]) -> str:
    if not unknown:
        return " ".join(vectors.notes)
    advice = vectors.unknown(unknown[0])
    if len(unknown) > 1:
        return _("{count} unknown. {advice}", count=len(unknown), advice=advice)
    return str(advice)
