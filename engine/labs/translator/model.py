"""What every translator has: an embedding for each language, and a score for each next token."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nlplab.engine.decoding.batched_beam import Decoder
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.vocabulary import BEGIN, PAD, Ids, Vocabulary, padded_ids
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.softmax import Floats
from nlplab.engine.nn.teacher_forcing import shift_right


def shifted(target: Tensor) -> Tensor:
    """What the decoder reads under teacher forcing."""
    return shift_right(target, BEGIN, PAD)


class Network(nn.Module):
    def __init__(self, settings: TranslatorSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings = settings

        def table(rows: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(rows, settings.width) * 0.5 * settings.width**-0.5)

        self.source_embedding = table(len(vocabulary.source))
        self.target_embedding = table(len(vocabulary.target))
        self.output_bias = nn.Parameter(torch.zeros(len(vocabulary.target)))
        self.embedding_dropout = nn.Dropout(settings.embedding_dropout)

    def batch(self, sentences: Sequence[Sequence[int]]) -> Tensor:
        """Padded, and on this network's device."""
        return torch.from_numpy(padded_ids(sentences)).to(self.output_bias.device)

    def embed(self, tokens: Tensor, table: Tensor) -> Tensor:
        vectors: Tensor = nn.functional.embedding(tokens, table) * self.settings.width**0.5
        return vectors

    def logits(self, states: Tensor) -> Tensor:
        """A token scores well if the state resembles its embedding (Press and Wolf 2017)."""
        return nn.functional.linear(states, self.target_embedding, self.output_bias)

    def forward(self, source: Tensor, inputs: Tensor, recorder: Recorder | None = None) -> Tensor:
        """The state (batch, length, width) that predicts each target token.

        `inputs` is the target shifted right: BEGIN, then every token but the last.
        """
        raise NotImplementedError

    @torch.inference_mode()
    def forced(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> Floats:
        """The log-probabilities (target tokens, vocabulary) after reading each target so far."""
        target = self.batch(targets)
        states = self.forward(self.batch(sources), shifted(target))
        return self.logits(states[target != PAD]).log_softmax(-1).cpu().numpy()

    def start(self, source: Tensor, recorder: Recorder | None = None) -> Decoder:
        """Read a batch of sources, ready for beam search."""
        raise NotImplementedError
