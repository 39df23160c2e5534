"""Writing by sampling: draw a token, read it, and draw again, with any model that has a decoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch

from nlplab.engine.data.spelling import Spelling
from nlplab.engine.decoding.batched_beam import Decoder
from nlplab.engine.decoding.sampling import Draw, Prompt, Sampled, Sampling, next_token
from nlplab.engine.errors import InputError

MAX_LENGTH, MAX_TRACED = 100_000, 1_000  # new tokens


@dataclass(frozen=True)
class Sampler:
    start: Callable[[list[int]], Decoder]  # a fresh decoder that will first read these tokens
    context: int  # the most tokens that one decoder may read
    spelling: Spelling

    @torch.inference_mode()
    def sample(
        self, prompt: Prompt, sampling: Sampling, length: int, chosen: Sequence[int], trace: bool
    ) -> Sampled:
        if not 0 <= length <= (most := MAX_TRACED if trace else MAX_LENGTH):
            traced = " in a trace" if trace else ""
            raise InputError(f"--length goes from 0 to {most:,}{traced}, not {length:,}.")
        tokens, draws = list(prompt.ids), []
        decoder, read, newest = self.start(prompt.ids), len(tokens), None
        for index, random_number in enumerate(sampling.random_numbers(length)):
            if read > self.context:  # drop the oldest quarter, and read the rest afresh
                read = self.context - self.context // 4
                decoder, newest = self.start(tokens[-read:]), None
            logits = decoder.step(newest)[0].numpy()
            is_chosen = index < len(chosen)
            token = chosen[index] if is_chosen else next_token(logits, sampling, random_number)
            tokens.append(token)
            if trace:
                draws.append(Draw(token, "", logits, random_number, is_chosen))
            if token == decoder.end:
                break
            read, newest = read + 1, torch.tensor([token])
        return self._spelt(prompt, tokens[len(prompt.ids) :], decoder.end, sampling, draws)

    def _spelt(
        self, prompt: Prompt, new: list[int], end: int, sampling: Sampling, draws: list[Draw]
    ) -> Sampled:
        ended = new[-1:] == [end]
        written = new[:-1] if ended else new
        continuation, notes = self.spelling.text(written), list(prompt.notes)
        if stray := len(self.spelling.join(written)) - len(continuation.encode()):
            notes.append(f"Left out {stray:,} byte(s) that make no whole character.")
        if draws:
            labelled = zip(draws, self.spelling.labels(new), strict=True)
            draws = [replace(draw, label=label) for draw, label in labelled]
        return Sampled(prompt.text, continuation, new, ended, sampling, draws, notes)
