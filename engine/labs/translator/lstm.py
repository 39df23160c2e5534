"""An LSTM translator (Sutskever et al. 2014), with attention (Luong et al. 2015) or without.

A bidirectional LSTM reads the source, and its last states start the decoder. Without attention
those few numbers are all that the decoder ever learns of the source.
"""

import torch
from torch import Tensor, nn

from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.model import Network, Writer
from nlplab.engine.labs.translator.vocabulary import PAD, Vocabulary
from nlplab.engine.nn.attention import attend
from nlplab.engine.nn.dropout import Dropout
from nlplab.engine.nn.recorder import Recorder, inside

State = tuple[Tensor, Tensor]  # the output and the cell: (batch, hidden) each


class Recurrent(nn.Module):
    """One LSTM, in one direction."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True)
        with torch.no_grad():  # begin by remembering
            self.lstm.get_parameter("bias_hh_l0")[hidden : 2 * hidden] += 1

    def step(self, x: Tensor, state: State) -> tuple[State, Tensor]:
        """Read one token. Also returns the gates, (batch, 3, hidden): forget, input, output."""
        from_input, from_state, bias, other_bias = self.lstm.parameters()
        output, cell = state
        scores = torch.addmm(bias + other_bias, x, from_input.T).addmm(output, from_state.T)
        enter, forget, candidate, leave = scores.chunk(4, -1)
        gates = torch.stack([forget, enter, leave], 1).sigmoid()
        cell = gates[:, 0] * cell + gates[:, 1] * candidate.tanh()
        return (gates[:, 2] * cell.tanh(), cell), gates

    def forward(self, x: Tensor, state: State | None, recorder: Recorder | None = None) -> Tensor:
        """Read whole sentences: (batch, length, inputs) -> (batch, length, hidden)."""
        zeros = x.new_zeros(len(x), self.lstm.hidden_size)
        state = state or (zeros, zeros)
        if not recorder:  # torch's fused loop over `step`
            outputs: Tensor = self.lstm(x, (state[0][None], state[1][None]))[0]
            return outputs
        seen = []
        for token in x.unbind(1):
            state, gates = self.step(token, state)
            seen.append((state[0], gates))
        recorder.keep(gates=torch.stack([gates for _, gates in seen], 1))
        return torch.stack([output for output, _ in seen], 1)


class Bidirectional(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.forwards, self.backwards = Recurrent(inputs, hidden), Recurrent(inputs, hidden)

    def forward(self, x: Tensor, lengths: Tensor, recorder: Recorder | None) -> Tensor:
        # Each sentence is reversed within its own length, so padding is always read last.
        mirror = (lengths[:, None] - 1 - torch.arange(x.size(1), device=x.device)) % x.size(1)

        def reverse(vectors: Tensor) -> Tensor:
            return vectors.gather(1, mirror[..., None].expand_as(vectors))

        backwards = reverse(self.backwards(reverse(x), None))
        return torch.cat([self.forwards(x, None, recorder), backwards], -1)


class LSTMTranslator(Network):
    def __init__(self, settings: TranslatorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, hidden = settings.width, 2 * settings.width
        self.encoder = nn.ModuleList(
            Bidirectional(hidden if n else width, width) for n in range(settings.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            Recurrent(hidden if n else width, hidden) for n in range(settings.decoder_layers)
        )
        self.bridge = nn.Linear(hidden, hidden)
        self.key = nn.Linear(hidden, hidden, bias=False) if settings.arch == "lstm" else None
        self.combine = nn.Linear(2 * hidden, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(settings.dropout)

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
        """All that the decoder may consult: keys, values and padding, or only the summary."""
        if self.key is None:
            return [summary[:, None]]
        return [self.key(memory)[:, None], memory[:, None], (source == PAD)[:, None, None]]

    def consult(self, outputs: Tensor, reading: list[Tensor], recorder: Recorder | None) -> Tensor:
        """Join the decoder's outputs (batch, queries, hidden) with what they find in the source."""
        if self.key is None:
            context = reading[0].expand_as(outputs)
        else:
            keys, values, hidden = reading
            watching = inside(recorder, "decoder.0.cross") or Recorder()
            context = attend(4 * outputs[:, None], keys, values, hidden, watching)[:, 0]
        state: Tensor = self.norm(self.combine(torch.cat([self.dropout(outputs), context], -1)))
        return state

    def forward(self, source: Tensor, written: Tensor, recorder: Recorder | None = None) -> Tensor:
        memory, summary = self.encode(source, recorder)
        x = self.embedding_dropout(self.embed(written, self.target_embedding))
        for n, layer in enumerate(self.decoder):
            x = layer(x, self.first_state(summary), inside(recorder, f"decoder.{n}"))
        return self.consult(x, self.reading(source, memory, summary), recorder)

    def start(self, source: Tensor, recorder: Recorder | None = None) -> "LSTMWriter":
        return LSTMWriter(self, source, recorder)


class LSTMWriter(Writer):
    def __init__(self, network: LSTMTranslator, source: Tensor, recorder: Recorder | None) -> None:
        super().__init__(network, source)
        self.model, self.recorder = network, recorder
        memory, summary = network.encode(source, recorder)
        self.reading = network.reading(source, memory, summary)
        self.states = [network.first_state(summary)] * len(network.decoder)

    def read(self, tokens: Tensor) -> Tensor:
        x = self.model.embed(tokens, self.model.target_embedding)
        for n, layer in enumerate(self.model.decoder):
            assert isinstance(layer, Recurrent)
            self.states[n], _ = layer.step(x, self.states[n])
            x = self.states[n][0]
        by_sentence = x.view(len(self.reading[0]), -1, x.size(-1))
        return self.model.consult(by_sentence, self.reading, self.recorder).flatten(0, 1)

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        self.states = [(output[rows], cell[rows]) for output, cell in self.states]
        if sentences is not None:
            self.reading = [each[sentences] for each in self.reading]

    def attention(self) -> Tensor | None:
        if self.recorder is None or self.model.key is None:
            return None
        return self.recorder.values["decoder.0.cross.weights"].flatten(0, 2)
