"""A few chosen words on a plane, for the map."""

import re
from dataclasses import dataclass, replace

import numpy as np

from nlplab.engine.errors import InputError
from nlplab.engine.labs.vectors.data import Floats, words_of
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.messages import _

MAX_WORDS = 200
THEMES = (
    "king queen prince emperor duke, mother father sister uncle, france germany italy spain japan, "
    "red blue green yellow, three four five six, dog horse bird fish, song album guitar",
    "doctor teacher farmer singer, dog cat tiger rabbit, apple cake egg lemon, park school "
    "market hotel, three four five six, red blue green, ate bought wrote, eat buy write",
    "父亲 母亲 哥哥 姐姐 儿子, 曹操 孙权 孔明 玄德, 宝玉 黛玉 宝钗, 宋江 李逵 武松, "
    "中国 日本 上海 北京, 今天 明天 昨天 今日 明日, 小说 文章 杂志, 酒 茶 饭",
)


@dataclass(frozen=True)
class WordMap:
    words: list[str]
    groups: list[int]  # words typed between the same two commas share a colour
    points: Floats  # (words, 2)
    kept: float  # the share of the words' spread that these two directions show

    def aligned_to(self, other: "WordMap | None") -> "WordMap":
        """Turned and mirrored to lie as close as it can to `other` (orthogonal Procrustes).

        PCA may point its axes either way, so that the map would flip from frame to frame.
        """
        shared = [word for word in self.words if other and word in other.words]
        if other is None or len(shared) < 2:
            return self
        ours, theirs = (m.points[[m.words.index(word) for word in shared]] for m in (self, other))
        left, _, right = np.linalg.svd((ours - ours.mean(0)).T @ (theirs - theirs.mean(0)))
        return replace(self, points=self.points @ (left @ right))


def project(words: list[str], groups: list[int], vectors: Floats) -> WordMap:
    """PCA: the two directions along which these vectors differ most."""
    if not words:
        return WordMap([], [], np.zeros((0, 2), np.float32), 0.0)
    axes, spreads, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    points = np.zeros((len(words), 2), np.float32)
    points[:, : len(spreads)] = (axes * spreads)[:, :2]
    total = float(np.square(spreads).sum())
    return WordMap(words, groups, points, float(np.square(points).sum()) / total if total else 1.0)


def chosen_words(vectors: WordVectors, text: str) -> tuple[dict[str, int], list[str]]:
    """The typed words as the vocabulary spells them, each with its group; and the unknown ones."""
    known: dict[str, int] = {}
    unknown = []
    for group, part in enumerate(re.split("[,;，；、\n]", text)):
        for typed in part.split():
            for word in [typed] if vectors.find(typed) is not None else words_of(typed) or [typed]:
                if (index := vectors.find(word)) is None:
                    unknown.append(word)
                else:
                    known.setdefault(vectors.words[index], group)
    return known, unknown


def word_map(vectors: WordVectors, chosen: dict[str, int]) -> WordMap:
    if len(chosen) > MAX_WORDS:
        raise InputError(
            _("A map holds {limit} words, not {count:,}.", limit=MAX_WORDS, count=len(chosen))
        )
    units = vectors.units[[vectors.index(word) for word in chosen]]
    return project(list(chosen), list(chosen.values()), units)


def suggested_words(vectors: WordVectors) -> str:
    """Something to start from: the theme that this vocabulary knows best, or its common words."""
    known = set(vectors.words)
    themes = [[[w for w in group.split() if w in known] for group in t.split(",")] for t in THEMES]
    shares = [
        sum(map(len, groups)) / len(t.split()) for groups, t in zip(themes, THEMES, strict=True)
    ]
    first = next((i for i, share in enumerate(shares) if share > 0.8), int(np.argmax(shares)))
    if shares[first] > 0.4:
        return ", ".join(" ".join(group) for group in themes[first] if group)
    start = min(100, max(0, len(vectors.words) - 24) // 8)  # the very commonest say little
    return " ".join(vectors.words[start : start + 24])
