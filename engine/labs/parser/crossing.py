"""Crossing arcs, which no moves can build: finding them, and lifting them for training."""


def projectivise(heads: list[int]) -> list[int]:
    """The nearest tree without crossing arcs (Nivre and Nilsson 2005).

    While arcs cross, the shortest arc over a word that is no descendant of its head is hung from
    the head's own head instead.
    """
    heads = list(heads)

    def descends(word: int, ancestor: int) -> bool:
        while word and word != ancestor:
            word = heads[word - 1]
        return word == ancestor

    while has_crossing(heads):
        _, word = min(
            (abs(head - word), word)
            for word, head in enumerate(heads, 1)
            if not all(descends(k, head) for k in range(min(word, head) + 1, max(word, head)))
        )
        heads[word - 1] = heads[heads[word - 1] - 1]
    return heads


def has_crossing(heads: list[int]) -> bool:
    """Arcs that do not cross nest like brackets."""
    open_ends: list[int] = []
    spans = [(head, -word) if head < word else (word, -head) for word, head in enumerate(heads, 1)]
    for start, minus_end in sorted(spans):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and -minus_end > open_ends[-1]:
            return True
        open_ends.append(-minus_end)
    return False
