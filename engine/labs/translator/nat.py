"""A non-autoregressive Transformer (Gu et al. 2018): it writes every token at once.

No token sees what the others became, which makes it fast and lets it repeat or drop words.
It must settle the length first: a classifier predicts it, or a fixed number of slots is filled
and cut at the first end token.
"""

import torch
from torch import Tensor, nn

from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.transformer import Transformer
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, Ids, Vocabulary
from nlplab.engine.nn.masks import padding_mask
from nlplab.engine.nn.recorder import Recorder, inside

REACH = 64  # the classifier's classes: a target from this much shorter to this much longer


def lengths_of(tokens: Tensor) -> Tensor:
    return (tokens != PAD).sum(1)


class NonAutoregressive(Transformer):
    def __init__(self, settings: TranslatorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        predicts = settings.nat_length == "classifier"
        self.length_scores = nn.Linear(settings.width, 2 * REACH + 1) if predicts else None

    def fill(
        self, source: Tensor, memory: Tensor, lengths: Tensor, recorder: Recorder | None
    ) -> Tensor:
        """The states of `lengths` slots for each sentence."""
        slots = torch.arange(int(lengths.max()), device=source.device)
        if self.length_scores:  # each slot starts from the source token as far along as it is
            along = (slots + 0.5) / lengths[:, None] * lengths_of(source)[:, None]
            copied = source.gather(1, along.long().clamp(max=source.size(1) - 1))
            x = self.embed(copied, self.source_embedding)
        else:
            x = self.embed(torch.full_like(slots, BEGIN), self.target_embedding)
            x = x.expand(len(source), -1, -1)
        in_use = (slots < lengths[:, None])[:, None, None]
        return self.decoder.forward(
            self.place(x),
            in_use,
            memory=memory,
            memory_mask=padding_mask(source, PAD),
            recorder=inside(recorder, "decoder"),
        )

    def length_logits(self, source: Tensor, memory: Tensor) -> Tensor | None:
        if self.length_scores is None:
            return None
        mean = (memory * (source != PAD)[..., None]).sum(1) / lengths_of(source)[:, None]
        return self.length_scores.forward(mean)

    def states_and_length_loss(
        self, source: Tensor, inputs: Tensor, recorder: Recorder | None = None
    ) -> tuple[Tensor, Tensor]:
        """Of the target it uses only the length."""
        memory, lengths = self.encode(source, recorder), lengths_of(inputs)
        if (logits := self.length_logits(source, memory)) is None:
            slots = torch.full_like(lengths, max(self.settings.nat_slots, inputs.size(1)))
            states = self.fill(source, memory, slots, recorder)
            return states[:, : inputs.size(1)], memory.new_zeros(())
        gold = (lengths - lengths_of(source)).clamp(-REACH, REACH) + REACH
        loss = nn.functional.cross_entropy(logits, gold, reduction="sum")
        return self.fill(source, memory, lengths, recorder), loss

    def forward(self, source: Tensor, inputs: Tensor, recorder: Recorder | None = None) -> Tensor:
        return self.states_and_length_loss(source, inputs, recorder)[0]

    @torch.inference_mode()
    def write(self, source: Tensor, recorder: Recorder | None = None) -> list[tuple[Ids, float]]:
        """Each sentence's tokens, up to its first END, with their log-probability."""
        memory = self.encode(source, recorder)
        if (logits := self.length_logits(source, memory)) is None:
            lengths = torch.full_like(source[:, 0], self.settings.nat_slots)
        else:
            lengths = (lengths_of(source) + logits.argmax(-1) - REACH).clamp(min=1)
        states = self.fill(source, memory, lengths, recorder)
        log_probabilities, best = self.logits(states).log_softmax(-1).max(-1)
        outputs = []
        for ids, each, length in zip(
            best.tolist(), log_probabilities.tolist(), lengths.tolist(), strict=True
        ):
            if self.length_scores:  # the length has been chosen, so the last slot is the end
                ids[length - 1] = END
            length = ids.index(END) + 1 if END in ids else length
            outputs.append((ids[:length], sum(each[:length])))
        return outputs
