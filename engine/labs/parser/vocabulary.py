"""What the parser knows about a word before it has read the sentence: its spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.data.language import (
    CHINESE_MARKS,
    HAN,
    dictionary_class,
    half_width,
    main_script,
    simplified,
    with_latin_marks,
)
from nlplab.engine.data.treebank import Tree

Ids = NDArray[np.int64]

UNKNOWN, ROOT, END = range(3)
RESERVED = 3
FEATURES = 8  # of a word's spelling. After them comes its row of the pre-trained vectors, or 0

_SHAPES = str.maketrans(ascii_uppercase + ascii_lowercase + digits, "X" * 26 + "x" * 26 + "9" * 10)
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_REPEATS = re.compile(r"(.)(?=\1\1)")  # all but the last two of a run


def features_of(word: str, as_typed: bool) -> tuple[str, ...]:
    """The word, its endings, its beginnings and its shape. An unseen word still has most."""
    if not word.isascii():
        word = word if as_typed else half_width(word)
        word = unicodedata.normalize("NFC", word).translate(_QUOTES)
    lower = word.lower()
    suffix, prefix = lower[-4:], lower[:3]
    if " " in lower:  # Vietnamese words: whole syllables say more than letters
        suffix, prefix = lower.rpartition(" ")[2], lower.partition(" ")[0]
    return (
        f"word {lower}",
        f"end1 {lower[-1:]}",
        f"end2 {lower[-2:]}",
        f"end3 {lower[-3:]}",
        f"end4 {suffix}",
        f"start1 {lower[:1]}",
        f"start3 {prefix}",
        f"shape {shape_of(word)}",
    )


def shape_of(word: str) -> str:
    """`McDonald's` becomes `XxXxx'`. Chinese has no capitals, but a dictionary gives a hint."""
    if HAN.search(word):
        return dictionary_class(word)
    if not word.isascii():
        word = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in word)
    return _REPEATS.sub("", word.translate(_SHAPES))[:6]


def count_features(trees: Iterable[Tree], as_typed: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in Counter(chain.from_iterable(tree.words for tree in trees)).items():
        for feature in features_of(word, as_typed):
            counts[feature] += count
    return counts


@dataclass(frozen=True)
class Vocabulary:
    features: list[str]
    tags: list[str]
    labels: list[str]
    root_labels: list[str]  # those that the root's arc may have
    script: str  # of most of the training text: "Latin", "Han", ...
    simplifies: bool = False  # it reads traditional Chinese as simplified
    vector_words: list[str] = field(default_factory=list)  # those with a pre-trained vector
    boundaries: dict[str, float] = field(default_factory=dict)  # the Chinese segmenter's weights

    @classmethod
    def learn(
        cls, trees: Sequence[Tree], counts: Counter[str], vector_words: list[str]
    ) -> "Vocabulary":
        words = list(chain.from_iterable(tree.words for tree in trees))
        # A large treebank can spare its rarest features; a small one needs them all.
        word_floor, affix_floor = (2, 5) if len(words) > 100_000 else (1, 2)
        floors = dict.fromkeys(("end1", "start1", "shape"), affix_floor) | {"word": word_floor}
        if vector_words:  # they say more about a rare word than its own row or a long affix would
            floors["word"], affix_floor = word_floor + 1, 10 * affix_floor
        return cls(
            features=sorted(
                feature
                for feature, count in counts.items()
                if count >= floors.get(feature.partition(" ")[0], affix_floor)
            ),
            tags=sorted({tag for tree in trees for tag in tree.tags}),
            labels=sorted({label for tree in trees for label in tree.labels}),
            root_labels=sorted({tree.labels[tree.heads.index(0)] for tree in trees}),
            script=main_script("".join(words[:: 1 + len(words) // 5000])),
            vector_words=vector_words,
        )

    def to_json(self) -> dict[str, Any]:
        """`Vocabulary(**this)` makes it again."""
        stored = asdict(self)
        for optional in ("simplifies", "vector_words", "boundaries"):
            if not stored[optional]:
                del stored[optional]
        return stored

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {feature: index for index, feature in enumerate(self.features, RESERVED)}

    @cached_property
    def _vector_rows(self) -> dict[str, int]:
        """Of `King` and `king`, the commoner."""
        rows = list(enumerate(self.vector_words, 1))
        return {f"word {word.lower()}": row for row, word in reversed(rows)}

    @cached_property
    def spaced_words(self) -> bool:
        """Whether words with a space in them are usual, as in Vietnamese."""
        words = [feature for feature in self.features if feature.startswith("word")]
        return sum(word.count(" ") > 1 for word in words) > len(words) / 20

    @cached_property
    def has_full_width(self) -> bool:
        """Release 0.1 learnt `２０１２` apart from `2012`, so its runs must get words as typed."""
        return any(half_width(feature) != feature for feature in self.features)

    def knows(self, word: str) -> bool:
        feature = self._features_of(word)[0]
        return feature in self._ids or feature in self._vector_rows

    def _features_of(self, word: str) -> tuple[str, ...]:
        if self.script == "Latin" and f"word {word}" not in self._ids:
            word = with_latin_marks(word)
        elif self.script == "Han" and self.simplifies and len(word) == 1:
            word = word.translate(CHINESE_MARKS)
        return features_of(simplified(word) if self.simplifies else word, self.has_full_width)

    def encode(self, sentences: Sequence[Sequence[str]]) -> "Encoded":
        rows: dict[str, int] = {}
        tokens = []
        for words in sentences:
            tokens += [ROOT, *[rows.setdefault(w, len(rows) + RESERVED) for w in words], END]
        table = [[reserved] * FEATURES + [0] for reserved in range(RESERVED)]
        find, find_vector = self._ids.get, self._vector_rows.get
        for features in map(self._features_of, rows):
            table.append([*[find(each, UNKNOWN) for each in features], find_vector(features[0], 0)])
        sizes = np.array([len(words) + 2 for words in sentences], np.int64)
        return Encoded(np.array(table), np.array(tokens), np.cumsum(sizes) - sizes, sizes)


@dataclass(frozen=True)
class Encoded:
    """Sentences end to end, each as ROOT, its words, END."""

    features: Ids  # (distinct words, FEATURES + 1)
    tokens: Ids  # rows of `features`
    starts: Ids
    sizes: Ids  # with ROOT and END

    def padded(self, members: Ids) -> Ids:
        """Those sentences' tokens, (sentences, positions). A shorter one repeats its END."""
        sizes = self.sizes[members, None]
        return self.tokens[
            self.starts[members, None] + np.minimum(np.arange(sizes.max()), sizes - 1)
        ]
