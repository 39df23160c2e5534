"""`eval` for this lab: the loss in nats a token, and in bits a byte."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from nlplab.engine.data.batching import by_length, spread
from nlplab.engine.data.sources import Source
from nlplab.engine.encoders.syntax import is_treebank
from nlplab.engine.inspect.surprise import bits_per_byte
from nlplab.engine.labs import PUBLISHED, entry
from nlplab.engine.labs.gpt.answers import OpenGpt
from nlplab.engine.labs.gpt.data import GptReader, at_most, characters_in
from nlplab.engine.labs.gpt.inside import induction_of
from nlplab.engine.labs.gpt.lab import GptSettings
from nlplab.engine.labs.gpt.model import Gpt
from nlplab.engine.labs.gpt.vocabulary import Vocabulary, stream_of
from nlplab.engine.messages import N_, _
from nlplab.engine.models import open_model
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report

BATCH_TOKENS = 2048
MOST_CHARACTERS = 5_000_000
OPERATIONS = 4e12  # about a minute's worth: a large model is scored on a sample
LONGEST_WINDOW = 1024


@dataclass(frozen=True)
class Windows:
    """A text, cut so that each token is predicted once. A window's first token is only read."""

    rows: list[NDArray[np.int32]]
    vocabulary: Vocabulary

    @classmethod
    def of(cls, texts: Sequence[str], vocabulary: Vocabulary, context: int) -> "Windows":
        """Each item is scored alone."""
        whole = "".join(texts)  # GPT-2 would give a passage's last line breaks another token
        ids = np.insert(stream_of(vocabulary.pieces.tokenizer, [whole]).ids, 0, vocabulary.start)
        edges = [0, len(ids) - 1]
        if vocabulary.items:
            edges = np.flatnonzero(ids == vocabulary.start).tolist()
        rows = [
            ids[start : min(start + context, last) + 1]
            for first, last in pairwise(edges)
            for start in range(first, last, context)
        ]
        return cls(rows, vocabulary)

    @property
    def targets(self) -> NDArray[np.int32]:
        return np.concatenate([row[1:] for row in self.rows])

    @property
    def tokens(self) -> int:
        return sum(len(row) - 1 for row in self.rows)

    @property
    def bytes(self) -> int:
        counted = zip(*np.unique(self.targets, return_counts=True), strict=True)
        spelt = self.vocabulary.pieces.spelling.bytes_of
        return sum(len(spelt(int(token))) * int(count) for token, count in counted)

    def sample(self, tokens: int) -> "Windows":
        wanted = max(1, len(self.rows) * tokens // self.tokens)
        return replace(self, rows=spread(self.rows, wanted))


@torch.no_grad()
def measure(network: Gpt, windows: Windows) -> dict[str, float]:
    nats, device = 0.0, network.embedding.weight.device
    for members in by_length([len(row) for row in windows.rows], BATCH_TOKENS):
        rows = [torch.from_numpy(windows.rows[index]).long() for index in members]
        padded = torch.nn.utils.rnn.pad_sequence(rows, True, IGNORED).to(device)
        inputs, targets = padded[:, :-1].clamp(min=0), padded[:, 1:]
        nats += network.loss(inputs, targets).item() * int((targets != IGNORED).sum())
    return {"loss": nats / windows.tokens, "bits_per_byte": bits_per_byte(nats, windows.bytes)}


def repeat_scores(network: Gpt, vocabulary: Vocabulary) -> dict[str, float]:
    """The loss on random tokens that have come before, and the best head's induction score."""
    found = induction_of(network, vocabulary)
    return {"repeat_loss": found.repeat_loss, "induction": 100 * float(found.scores.max())}


def score(model: Model, source: Source | None) -> Report:
    opened = open_model(model, OpenGpt)
    network, vocabulary = opened.network, opened.vocabulary
    lines = "items" if vocabulary.items else "text"
    settings = model.settings(GptSettings) if model.folder else GptSettings(lines=lines)
    scored = scored_examples(model, source, lambda: GptReader(settings))
    texts = at_most(scored.examples, MOST_CHARACTERS)
    whole = Windows.of(texts, vocabulary, min(network.shape.context, LONGEST_WINDOW))
    weights = sum(parameter.numel() for parameter in network.parameters())
    windows = whole.sample(int(OPERATIONS / (2 * weights)))

    scores, notes = measure(network, windows), []
    if scored.source.synthetic and settings.demo == "repeats":
        scores |= repeat_scores(network, vocabulary)
    size = sum(len(example.text.encode()) for example in scored.examples)
    if windows.tokens < whole.tokens or characters_in(scored.examples) > MOST_CHARACTERS:
        message = _("Scored {scored:,} of its {size:,} bytes, spread evenly over it.")
        notes.append(message.format(scored=windows.bytes, size=size))
    if unseen := int(np.isin(windows.targets, vocabulary.unseen).sum()):
        message = _(
            "{count:,} of these tokens never occurred in training. They are scored too: a new "
            "character counts as its bytes."
        )
        notes.append(message.format(count=unseen))
    return Report.of(scored, scores, {"tokens": windows.tokens, N_("bytes"): windows.bytes}, notes)


def score_published(model: Model, source: Source | None) -> Report:
    """A treebank scores its heads, as it does those of any published model."""
    scorer = entry(PUBLISHED.scorer) if source and is_treebank(source) else score
    return scorer(model, source)
