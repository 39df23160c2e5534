"""The four kinds of task. Each is one linear layer on the encoder, read in its own way.

`classify` and `pair` read [CLS]. `tag` reads each word's first piece. `qa` gives every piece of
the passage two scores: for starting the answer, and for ending it.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.data.labels import label_key
from nlplab.engine.data.pieces import Pieces, Row, Span
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.metrics import answer_scores, class_scores, overlap_answer
from nlplab.engine.labs.finetune.results import Answered, Classified, Prediction, Tagged
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.nn.softmax import softmax
from nlplab.engine.training.trainer import beside

MAX_ANSWER = 50  # pieces

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Window:
    """As much of one example as the model reads at once."""

    example: int
    row: Row
    target: Any  # a class, a tag for each position, or the answer's first and last position
    marks: Sequence[int] = ()  # the positions that are read: first pieces, or the passage
    first: int = 0  # the passage's piece at the first mark
    spans: Sequence[Span] = ()  # all the passage's pieces
    cut: bool = False  # some text was left out


Seen = Sequence[tuple[Window, Floats]]  # an example's windows, with the network's scores


@dataclass
class Task(ABC):
    """Its fields are all that a checkpoint keeps of it."""

    kind: str
    max_tokens: int
    labels: list[str] = field(default_factory=list)
    commonest: str = ""  # the baseline's answer
    usual_tags: dict[str, str] = field(default_factory=dict)  # its tag for words where that differs
    letters: dict[str, str] = field(default_factory=dict)  # for DNA: the word for each base
    articles: list[str] = field(default_factory=list)  # the titles that were trained on

    per_token: ClassVar[bool] = True

    @property
    def outputs(self) -> int:
        return len(self.labels)

    def spell(self, text: str) -> str:
        if not self.letters:
            return text
        bases = "".join(text.upper().split())
        return " ".join(self.letters.get(base, self.letters["N"]) for base in bases)

    @abstractmethod
    def learn(self, train: Sequence[Example]) -> None:
        """Note the labels, and what the baseline needs."""

    @abstractmethod
    def windows(self, examples: Sequence[Example], pieces: Pieces) -> list[Window]: ...

    @abstractmethod
    def decode(self, example: Example, seen: Seen) -> Prediction: ...

    @abstractmethod
    def scores(self, examples: Sequence[Example], found: Sequence[Any]) -> dict[str, float]:
        """The headline first, and each beside a trivial baseline's."""


class Classify(Task):
    per_token = False

    def learn(self, train: Sequence[Example]) -> None:
        spellings = Counter(example.labels[0] for example in train)
        counts = Counter(label_key(label) for label in spellings.elements())
        usual = {label_key(label): label for label, _ in reversed(spellings.most_common())}
        self.labels = [usual[key] for key, _ in counts.most_common()]
        self.commonest = self.labels[0]

    def windows(self, examples: Sequence[Example], pieces: Pieces) -> list[Window]:
        pair = self.kind == "pair"
        room = pieces.layout.room(self.max_tokens, pair)
        firsts = pieces.ids([self.spell(example.text) for example in examples])
        seconds = pieces.ids([each.second for each in examples]) if pair else [[]] * len(examples)
        index = {label_key(label): number for number, label in enumerate(self.labels)}
        targets = {
            labels: index.get(label_key(labels[0]), IGNORED) if labels else IGNORED
            for labels in {example.labels for example in examples}
        }
        windows = []
        for number, (example, a, b) in enumerate(zip(examples, firsts, seconds, strict=True)):
            kept = a[: max(room // 2, room - len(b))]  # the longer text gives way
            row = pieces.layout.row(kept, b[: room - len(kept)] if pair else None)
            windows.append(Window(number, row, targets[example.labels], cut=len(a + b) > room))
        return windows

    def decode(self, example: Example, seen: Seen) -> Classified:
        shares = softmax(seen[0][1]).tolist()
        ranked = dict(sorted(zip(self.labels, shares, strict=True), key=lambda pair: -pair[1]))
        return Classified(example.text, example.second, next(iter(ranked)), ranked)

    def scores(self, examples: Sequence[Example], found: Sequence[Classified]) -> dict[str, float]:
        golds = [label_key(example.labels[0]) for example in examples]
        commonest = [label_key(self.commonest)] * len(golds)
        guesses = [label_key(each.label) for each in found]
        return beside(class_scores(golds, guesses), class_scores(golds, commonest))


class Tag(Task):
    def learn(self, train: Sequence[Example]) -> None:
        tags = Counter(tag for example in train for tag in example.labels)
        self.labels = [tag for tag, _ in tags.most_common()]
        self.commonest = self.labels[0]
        by_word: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for example in train:
            for word, tag in zip(example.words, example.labels, strict=True):
                by_word[word][tag] += 1
        usual = {word: counts.most_common(1)[0][0] for word, counts in by_word.items()}
        self.usual_tags = {word: tag for word, tag in usual.items() if tag != self.commonest}

    def windows(self, examples: Sequence[Example], pieces: Pieces) -> list[Window]:
        room, shift = pieces.layout.room(self.max_tokens, False), len(pieces.layout.before)
        index = {label: number for number, label in enumerate(self.labels)}
        windows = []
        for number, split in enumerate(pieces.split([example.text for example in examples])):
            example, ids = examples[number], split.ids or [0]
            firsts = np.minimum(first_pieces(example.words, split.spans), len(ids) - 1)
            tags = np.array([index.get(tag, IGNORED) for tag in example.labels], np.int64)
            for start in range(0, len(ids), room):
                row = pieces.layout.row(ids[start : start + room])
                here = (start <= firsts) & (firsts < start + room)
                marks, target = firsts[here] - start + shift, np.full(len(row.ids), IGNORED)
                target[marks] = tags[here] if example.labels else IGNORED
                windows.append(Window(number, row, target, marks.tolist()))
        return windows

    def decode(self, example: Example, seen: Seen) -> Tagged:
        shares = softmax(np.concatenate([scores[list(window.marks)] for window, scores in seen]))
        tags = [self.labels[best] for best in shares.argmax(1)]
        return Tagged(list(example.words), tags, shares.max(1).tolist())

    def scores(self, examples: Sequence[Example], found: Sequence[Tagged]) -> dict[str, float]:
        golds = [tag for example in examples for tag in example.labels]
        usual = [self.usual_tags.get(w, self.commonest) for each in examples for w in each.words]
        guesses = [tag for each in found for tag in each.tags]
        return beside(class_scores(golds, guesses), class_scores(golds, usual))


def first_pieces(words: Sequence[str], spans: Sequence[Span]) -> NDArray[np.intp]:
    """Each word's first piece, given the pieces' spans in the words joined by spaces."""
    starts = [0, *accumulate(len(word) + 1 for word in words[:-1])]
    return np.searchsorted([end for _, end in spans], starts, side="right")


class Answer(Task):
    @property
    def outputs(self) -> int:
        return 2

    def learn(self, train: Sequence[Example]) -> None:
        self.articles = sorted({example.article for example in train} - {""})

    def windows(self, examples: Sequence[Example], pieces: Pieces) -> list[Window]:
        """A long passage is read through overlapping windows, each with the question."""
        room = pieces.layout.room(self.max_tokens, True)
        passages = list(dict.fromkeys(example.second for example in examples))
        splits = dict(zip(passages, pieces.split(passages), strict=True))
        windows = []
        for number, asked in enumerate(pieces.ids([example.text for example in examples])):
            example, question = examples[number], asked[: room // 2]
            split, size = splits[example.second], room - len(question)
            first, last = _answer_pieces(example, split.spans)
            overlap = size // 3
            for start in range(0, max(1, len(split.ids) - overlap), size - overlap):
                part = split.ids[start : start + size]
                row = pieces.layout.row(question, part)
                shift = row.second_at - start
                # A window without the whole answer must point at its first token, [CLS].
                inside = start <= first <= last < start + size
                target = (first + shift, last + shift) if inside else (0, 0)
                marks = range(row.second_at, row.second_at + len(part))
                target = target if example.start >= 0 else (IGNORED, IGNORED)
                cut = len(question) < len(asked)
                windows.append(Window(number, row, target, marks, start, split.spans, cut))
        return windows

    def decode(self, example: Example, seen: Seen) -> Answered:
        spans, passage = seen[0][0].spans, example.second
        if not spans:
            return Answered(example.text, passage, "", 0, 0, 0.0, [], [], [], len(seen))
        merged = np.full((len(spans), 2), -np.inf, np.float32)
        best = -np.inf, 0, 0
        for window, scores in seen:
            own = scores[window.marks[0] : window.marks[-1] + 1]
            here = merged[window.first : window.first + len(own)]
            np.maximum(here, own, out=here)
            total, first, last = best_span(own[:, 0], own[:, 1])
            best = max(best, (total, window.first + first, window.first + last))
        (starts, ends), (_, first, last) = softmax(merged.T).tolist(), best
        text = passage[spans[first][0] : spans[last][1]]
        start = spans[last][1] - len(text.lstrip())
        answer, probability = text.strip(), starts[first] * ends[last]
        return Answered(
            *(example.text, passage, answer, start, start + len(answer), probability),
            *(list(spans), starts, ends, len(seen)),
        )

    def scores(self, examples: Sequence[Example], found: Sequence[Answered]) -> dict[str, float]:
        passages, accepted = [e.second for e in examples], [e.labels for e in examples]
        trivial = [overlap_answer(example.text, example.second) for example in examples]
        return beside(
            answer_scores(passages, accepted, [each.answer for each in found]),
            answer_scores(passages, accepted, trivial),
        )


def _answer_pieces(example: Example, spans: Sequence[Span]) -> tuple[int, int]:
    if example.start < 0:
        return -1, -1
    first = bisect_right(spans, example.start, key=lambda span: span[1])
    end = example.start + len(example.labels[0])
    return first, bisect_left(spans, end, key=lambda span: span[0]) - 1


def best_span(starts: Floats, ends: Floats) -> tuple[float, int, int]:
    """The highest start + end score, where the end is not before the start nor far after it."""
    padded = np.concatenate([ends, np.full(MAX_ANSWER - 1, -np.inf, ends.dtype)])
    totals = starts[:, None] + np.lib.stride_tricks.sliding_window_view(padded, MAX_ANSWER)
    first, more = divmod(int(totals.argmax()), MAX_ANSWER)
    return float(totals[first, more]), first, first + more


def make_task(kind: str, **fields: Any) -> Task:
    kinds: dict[str, Any] = {"classify": Classify, "pair": Classify, "tag": Tag, "qa": Answer}
    task: Task = kinds[kind](kind, **fields)
    return task
