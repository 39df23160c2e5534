"""An LSTM translator (Sutskever et al. 2014), with attention (Luong et al. 2015) or without.

A bidirectional LSTM reads the source, and its last states start the decoder. Without attention
those few numbers are all that the decoder ever learns of the source.
"""

import torch
from torch import Tensor, nn

from nlplab.engine.data.batching import Indices
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.model import Network
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, Vocabulary
from nlplab.engine.nn.attention import attention
from nlplab.engine.nn.attention_layer import record
from nlplab.engine.nn.layer_norm import LayerNorm
from nlplab.engine.nn.lstm import LSTM, State
from nlplab.engine.nn.masks import padding_mask
from nlplab.engine.nn.recorder import Recorder, inside
from nlplab.engine.nn.softmax import Floats

SHARPNESS = 4  # an LSTM's states are short vectors, whose attention would begin too even


class Bidirectional(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.forwards, self.backwards = LSTM(inputs, hidden), LSTM(inputs, hidden)

    def forward(self, x: Tensor, lengths: Tensor, recorder: Recorder | None) -> Tensor:
        # Each sentence is reversed within its own length, so padding is always read last.
        mirror = (lengths[:, None] - 1 - torch.arange(x.size(1), device=x.device)) % x.size(1)

        def reverse(vectors: Tensor) -> Tensor:
            return vectors.gather(1, mirror[..., None].expand_as(vectors))

        backwards = reverse(self.backwards(reverse(x)))
        return torch.cat([self.forwards(x, recorder=recorder), backwards], -1)


class LSTMTranslator(Network):
    def __init__(self, settings: TranslatorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, hidden = settings.width, 2 * settings.width
        self.encoder = nn.ModuleList(
            Bidirectional(hidden if n else width, width) for n in range(settings.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            LSTM(hidden if n else width, hidden) for n in range(settings.decoder_layers)
        )
        self.bridge = nn.Linear(hidden, hidden)
        self.key = nn.Linear(hidden, hidden, bias=False) if settings.arch == "lstm" else None
        self.combine = nn.Linear(2 * hidden, width)
        self.norm = LayerNorm(width)
        self.dropout = nn.Dropout(settings.dropout)

    def encode(self, source: Tensor, recorder: Recorder | None) -> tuple[Tensor, Tensor]:
        """A vector for each source token, and one for the whole sentence."""
        lengths = (source != PAD).sum(1)
        x = self.embedding_dropout(self.embed(source, self.source_embedding))
        for n, layer in enumerate(self.encoder):
            x = self.dropout(layer(x, lengths, inside(recorder, f"encoder.{n}")))
        forwards, backwards = x.chunk(2, -1)
        last = forwards[torch.arange(len(x), device=x.device), lengths - 1]
        return x, torch.cat([last, backwards[:, 0]], -1)

    def first_state(self, summary: Tensor) -> State:
        cell = self.bridge(summary)
        return cell.tanh(), cell

    def reading(self, source: Tensor, memory: Tensor, summary: Tensor) -> list[Tensor]:
        """All that the decoder may consult: keys, values and mask, or only the summary."""
        if self.key is None:
            return [summary[:, None]]
        return [self.key(memory)[:, None], memory[:, None], padding_mask(source, PAD)]

    def consult(self, outputs: Tensor, reading: list[Tensor], recorder: Recorder | None) -> Tensor:
        """Join the decoder's outputs (batch, queries, hidden) with what they find in the source."""
        if self.key is None:
            context = reading[0].expand_as(outputs)
        else:
            query, (key, value, mask) = SHARPNESS * outputs[:, None], reading
            mixed = attention(query, key, value, mask)  # with one head
            if recorder:
                mixed = record(recorder.within("decoder.0.cross"), query, key, value, mask, mixed)
            context = mixed[:, 0]
        state: Tensor = self.norm(self.combine(torch.cat([self.dropout(outputs), context], -1)))
        return state

    def forward(self, source: Tensor, inputs: Tensor, recorder: Recorder | None = None) -> Tensor:
        memory, summary = self.encode(source, recorder)
        x = self.embedding_dropout(self.embed(inputs, self.target_embedding))
        for n, layer in enumerate(self.decoder):
            x = layer(x, self.first_state(summary), inside(recorder, f"decoder.{n}"))
        return self.consult(x, self.reading(source, memory, summary), recorder)

    @torch.inference_mode()
    def start(self, source: Tensor, recorder: Recorder | None = None) -> "LSTMDecoder":
        return LSTMDecoder(self, source, recorder)


class LSTMDecoder:
    """Beam search's `Decoder`: each hypothesis carries its own states."""

    end = END

    def __init__(self, network: LSTMTranslator, source: Tensor, recorder: Recorder | None) -> None:
        self.first = torch.full_like(source[:, 0], BEGIN)
        self.model, self.recorder = network, recorder
        memory, summary = network.encode(source, recorder)
        self.reading = network.reading(source, memory, summary)
        self.states = [network.first_state(summary)] * len(network.decoder)

    @torch.inference_mode()
    def step(self, tokens: Indices | None) -> Floats:
        newest = self.first if tokens is None else self.first.new_tensor(tokens)
        x = self.model.embed(newest, self.model.target_embedding)
        for n, layer in enumerate(self.model.decoder):
            assert isinstance(layer, LSTM)
            self.states[n] = layer.step(x, self.states[n])
            x = self.states[n][0]
        by_sentence = x.view(len(self.reading[0]), -1, x.size(-1))
        states = self.model.consult(by_sentence, self.reading, self.recorder).flatten(0, 1)
        return self.model.logits(states).log_softmax(-1).cpu().numpy()

    @torch.inference_mode()
    def keep(self, rows: Indices) -> None:
        kept = self.first.new_tensor(rows)
        self.states = [(hidden[kept], cell[kept]) for hidden, cell in self.states]
        if len(self.first) > 1:  # one sentence's hypotheses share its reading
            self.reading = [each.index_select(0, kept) for each in self.reading]

    def attention(self) -> Floats | None:
        if self.recorder is None or self.model.key is None:
            return None
        return self.recorder.values["decoder.0.cross.weights"].flatten(0, 2).numpy()
