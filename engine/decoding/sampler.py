"""Writing by sampling: draw a token, let the model read it, and draw again."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nlplab.engine.data.spelling import Spelling
from nlplab.engine.decoding.batched_beam import Decoder
from nlplab.engine.decoding.sampling import Draw, EncodedPrompt, Sampled, Sampling, next_token
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _
from nlplab.engine.nn.softmax import Floats

MAX_LENGTH, MAX_TRACED = 100_000, 1_000  # new tokens

# Reads a prompt and then one token a call, and gives the logits of the next token each time.
Reader = Callable[[list[int]], Floats]


def check_length(length: int, trace: bool) -> None:
    most = MAX_TRACED if trace else MAX_LENGTH
    if not 0 <= length <= most:
        message = _("--length goes from 0 to {most:,}, not {length:,}.")
        if trace:
            message = _("--length goes from 0 to {most:,} in a trace, not {length:,}.")
        raise InputError(message.format(most=most, length=length))


@dataclass(frozen=True)
class Sampler:
    prompt: EncodedPrompt
    new_reader: Callable[[], Reader]
    context: int  # the most tokens that one of them may read
    end: int
    spelling: Spelling

    def sample(
        self,
        sampling: Sampling,
        length: int,
        chosen: Sequence[int] = (),
        trace: bool = False,
        show: Callable[[str], object] | None = None,
    ) -> Sampled:
        """At most `length` new tokens, of which the first are the `chosen` ones.

        With `trace`, every step's logits are kept. `show` gets each character once it is whole.
        """
        check_length(length, trace)
        prompt, characters = self.prompt, codecs.getincrementaldecoder("utf-8")("ignore")
        tokens, draws = list(prompt.ids), []
        reader, held, unread = self.new_reader(), 0, prompt.ids
        for index, random_number in enumerate(sampling.random_numbers(length)):
            if held == self.context:  # drop the oldest quarter, and read the rest afresh
                reader, held, unread = self.new_reader(), 0, tokens[-(held - held // 4) :]
            logits, held = reader(unread), held + len(unread)
            is_chosen = index < len(chosen)
            token = chosen[index] if is_chosen else next_token(logits, sampling, random_number)
            tokens.append(token)
            if trace:
                draws.append(Draw(token, "", logits, random_number, is_chosen))
            if token == self.end:
                break
            if show:
                show(characters.decode(self.spelling.bytes_of(token)))
            unread = [token]
        return self._spelt(tokens[len(prompt.ids) :], sampling, draws)

    def _spelt(self, new: list[int], sampling: Sampling, draws: list[Draw]) -> Sampled:
        ended = new[-1:] == [self.end]
        written = new[:-1] if ended else new
        continuation, notes = self.spelling.text(written), list(self.prompt.notes)
        if stray := len(self.spelling.join(written)) - len(continuation.encode()):
            notes.append(_("Left out {count:,} byte(s) that make no whole character.", count=stray))
        if draws:
            labelled = zip(draws, self.spelling.labels(new), strict=True)
            draws = [replace(draw, label=label) for draw, label in labelled]
        return Sampled(self.prompt.text, continuation, new, ended, sampling, draws, notes)


def as_reader(start: Callable[[list[int]], Decoder]) -> Reader:
    """Beam search's decoder, which `start` makes from a prompt."""
    decoder: Decoder | None = None

    def read(tokens: list[int]) -> Floats:
        nonlocal decoder
        newest = None if decoder is None else np.array(tokens)
        decoder = decoder or start(tokens)
        return np.asarray(decoder.step(newest)[0])

    return read
