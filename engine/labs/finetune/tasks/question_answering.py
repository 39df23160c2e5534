"""The answer to a question, as a span of a passage: each piece gets a start and an end logit."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.data.batching import spread
from nlplab.engine.data.pieces import Cutter, Span
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.metrics import answer_scores, overlap_answer
from nlplab.engine.labs.finetune.results import Answered
from nlplab.engine.labs.finetune.tasks.spans import best_span
from nlplab.engine.labs.finetune.tasks.task import Task, Window, WindowLogits, cross_entropies
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.nn.softmax import softmax
from nlplab.engine.training.trainer import beside

MAX_ANSWER = 50  # pieces
NO_ANSWER = (0, 0)  # a window without the whole answer must point at its first token, [CLS]


class QuestionAnswering(Task):
    @property
    def outputs(self) -> int:
        return 2

    def learn(self, train: Sequence[Example]) -> None:
        self.articles = sorted({example.article for example in train} - {""})

    def windows(self, examples: Sequence[Example], pieces: Cutter) -> list[Window]:
        """A long passage is read through overlapping windows, each with the question."""
        room = pieces.layout.room(self.max_tokens, pair=True)
        passages = list(dict.fromkeys(example.second for example in examples))
        splits = dict(zip(passages, pieces.split(list(map(self.spell, passages))), strict=True))
        windows = []
        for number, asked in enumerate(pieces.ids([self.spell(each.text) for each in examples])):
            example, question = examples[number], asked[: room // 2]
            split, size = splits[example.second], room - len(question)
            first, last = _answer_pieces(example, split.spans)
            overlap, cut = size // 3, len(question) < len(asked)
            for start in range(0, max(1, len(split.ids) - overlap), size - overlap):
                part = split.ids[start : start + size]
                row = pieces.layout.row(question, part)
                if example.start < 0:
                    target = IGNORED, IGNORED
                elif start <= first <= last < start + size:
                    target = row.second_at + first - start, row.second_at + last - start
                else:
                    target = NO_ANSWER
                positions = range(row.second_at, row.second_at + len(part))
                windows.append(Window(number, row, target, positions, start, split.spans, cut))
        return windows

    def losses(self, logits: Tensor, windows: Sequence[Window]) -> Tensor:
        """The classes are the positions, once for the start and once for the end."""
        lengths = torch.tensor([len(window.row.ids) for window in windows])
        padding = torch.arange(logits.size(1)) >= lengths[:, None]
        logits = logits.masked_fill(padding[..., None].to(logits.device), -1e4)
        return cross_entropies(logits, torch.tensor([window.target for window in windows]))

    def decode(self, example: Example, outputs: WindowLogits) -> Answered:
        question, passage, spans = example.text, example.second, list(outputs[0][0].spans)
        if not spans:
            return Answered(question, passage, "", 0, 0, 0.0, [], [], [], len(outputs))
        merged = np.full((len(spans), 2), -np.inf, np.float32)  # each piece's best logits
        candidates = []
        for window, logits in outputs:
            own = logits[window.positions[0] : window.positions[-1] + 1]
            here = merged[window.offset : window.offset + len(own)]
            np.maximum(here, own, out=here)
            start_logits, end_logits = own.T.tolist()
            first, last = best_span(start_logits, end_logits, MAX_ANSWER)
            score = start_logits[first] + end_logits[last]
            candidates.append((score, window.offset + first, window.offset + last))
        _, first, last = max(candidates)
        starts, ends = softmax(merged.T).tolist()
        text = passage[spans[first][0] : spans[last][1]]
        answer, start = text.strip(), spans[last][1] - len(text.lstrip())
        return Answered(
            question,
            passage,
            answer,
            start,
            end=start + len(answer),
            probability=starts[first] * ends[last],
            spans=spans,
            start_scores=starts,
            end_scores=ends,
            windows=len(outputs),
        )

    def scores(self, examples: Sequence[Example], found: Sequence[Answered]) -> dict[str, float]:
        passages, accepted = [e.second for e in examples], [e.labels for e in examples]
        trivial = [overlap_answer(example.text, example.second) for example in examples]
        return beside(
            answer_scores(passages, accepted, [each.answer for each in found]),
            answer_scores(passages, accepted, trivial),
        )


def mostly_answerable(windows: list[Window]) -> list[Window]:
    """Most windows of a long passage lack the answer. A few of them teach as much as all."""
    empty = [window for window in windows if window.target == NO_ANSWER]
    answered = [window for window in windows if window.target != NO_ANSWER]
    return [*answered, *spread(empty, 1 + len(answered) // 4)]


def _answer_pieces(example: Example, spans: Sequence[Span]) -> tuple[int, int]:
    if example.start < 0:
        return -1, -1
    first = bisect_right(spans, example.start, key=lambda span: span[1])
    end = example.start + len(example.labels[0])
    return first, bisect_left(spans, end, key=lambda span: span[0]) - 1
