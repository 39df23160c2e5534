"""One class for a text, or for a pair of texts, read from [CLS]."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from nlplab.engine.data.labels import label_key
from nlplab.engine.data.pieces import Pieces
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.metrics import class_scores
from nlplab.engine.labs.finetune.results import Classified
from nlplab.engine.labs.finetune.tasks.task import Task, Window, WindowLogits, cross_entropies
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.nn.softmax import softmax
from nlplab.engine.training.trainer import beside


class Classification(Task):
    per_token = False

    def learn(self, train: Sequence[Example]) -> None:
        spellings = Counter(example.labels[0] for example in train)
        counts = Counter(label_key(label) for label in spellings.elements())
        usual = {label_key(label): label for label, _ in reversed(spellings.most_common())}
        self.labels = [usual[key] for key, _ in counts.most_common()]
        self.commonest = self.labels[0]

    def spell(self, text: str) -> str:
        if not self.letters:
            return text
        bases = "".join(text.upper().split())
        return " ".join(self.letters.get(base, self.letters["N"]) for base in bases)

    def windows(self, examples: Sequence[Example], pieces: Pieces) -> list[Window]:
        pair = self.kind == "pair"
        room = pieces.layout.room(self.max_tokens, pair)
        firsts = pieces.ids([self.spell(example.text) for example in examples])
        seconds = pieces.ids([each.second for each in examples]) if pair else [[]] * len(examples)
        index = {label_key(label): number for number, label in enumerate(self.labels)}
        windows = []
        for number, (example, a, b) in enumerate(zip(examples, firsts, seconds, strict=True)):
            kept = a[: max(room // 2, room - len(b))]  # the longer text gives way
            row = pieces.layout.row(kept, b[: room - len(kept)] if pair else None)
            target = index.get(label_key(example.labels[0]), IGNORED) if example.labels else IGNORED
            windows.append(Window(number, row, target, cut=len(a + b) > room))
        return windows

    def losses(self, logits: Tensor, windows: Sequence[Window]) -> Tensor:
        return cross_entropies(logits, torch.tensor([window.target for window in windows]))

    def decode(self, example: Example, outputs: WindowLogits) -> Classified:
        [(_, logits)] = outputs
        probabilities = zip(self.labels, softmax(logits).tolist(), strict=True)
        ranked = dict(sorted(probabilities, key=lambda pair: -pair[1]))
        return Classified(example.text, example.second, next(iter(ranked)), ranked)

    def scores(self, examples: Sequence[Example], found: Sequence[Classified]) -> dict[str, float]:
        golds = [label_key(example.labels[0]) for example in examples]
        commonest = [label_key(self.commonest)] * len(golds)
        guesses = [label_key(each.label) for each in found]
        return beside(class_scores(golds, guesses), class_scores(golds, commonest))
