"""A GPT writing: by sampling, or under a beam search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from nlplab.engine.data.lines import MAX_VIEWED
from nlplab.engine.decoding.sampling import Draw, Sampled, Sampling, next_token
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.recorded import recorder_without
from nlplab.engine.labs.gpt.model import Gpt
from nlplab.engine.labs.gpt.vocabulary import Vocabulary
from nlplab.engine.nn.decoder import CachedDecoder

MAX_LENGTH, MAX_TRACED = 100_000, 1_000  # new tokens
BEAM_LENGTH = 10  # tokens that a beam search adds to a running text, which seldom ends by itself


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    notes: list[str]


def read_prompt(vocabulary: Vocabulary, text: str, limit: int, why: str = "") -> Prompt:
    """The last `limit` tokens, since what comes next depends most on those."""
    [own] = vocabulary.pieces.ids([text[-4 * MAX_VIEWED :]])
    ids, notes = [*vocabulary.pieces.layout.before, *own] or [vocabulary.start], []
    if len(ids) > limit:
        total = f"{'over ' if len(text) > 4 * MAX_VIEWED else ''}{len(ids):,}"
        why = why or "all that the model's context holds"
        notes.append(f"The prompt has {total} tokens, and was cut to its last {limit:,}: {why}.")
    return Prompt(ids[-limit:], notes + unseen_note(vocabulary, own[-limit:]))


def unseen_note(vocabulary: Vocabulary, ids: Sequence[int]) -> list[str]:
    unseen, at, texts = set(vocabulary.unseen), 0, []
    for text, count in vocabulary.pieces.spelling.groups(ids):
        if unseen.intersection(ids[at : at + count]):
            texts.append(text)
        at += count
    listed = " ".join(map(repr, list(dict.fromkeys(texts))[:8]))
    return [f"The model never saw these in training: {listed}."] if texts else []


def _banned(network: Gpt, vocabulary: Vocabulary) -> Tensor:
    banned = torch.zeros(network.shape.vocabulary, dtype=torch.bool)
    banned[list(vocabulary.unseen)] = True
    return banned


@torch.inference_mode()
def sample(
    network: Gpt,
    vocabulary: Vocabulary,
    text: str,
    sampling: Sampling,
    length: int,
    chosen: Sequence[int] = (),
    trace: bool = False,
) -> Sampled:
    if not 0 <= length <= (most := MAX_TRACED if trace else MAX_LENGTH):
        traced = " in a trace" if trace else ""
        raise InputError(f"--length goes from 0 to {most:,}{traced}, not {length:,}.")
    context, banned = network.shape.context, _banned(network, vocabulary)
    prompt = read_prompt(vocabulary, text, context)
    new: list[int] = []
    draws = []
    decoder = network.decoder(prompt.ids, vocabulary.ends[0], banned)
    newest = None
    for index, random_number in enumerate(sampling.random_numbers(length)):
        if (
            decoder.length == context
        ):  # it is full: drop the oldest quarter, and read the rest again
            kept = [*prompt.ids, *new[-context:]][-(context - context // 4) :]
            decoder, newest = network.decoder(kept, decoder.end, banned), None
        logits = decoder.step(newest)[0].numpy()
        is_chosen = index < len(chosen)
        token = chosen[index] if is_chosen else next_token(logits, sampling, random_number)
        new.append(token)
        if trace:
            draws.append(Draw(token, "", logits, random_number, is_chosen))
        if token in vocabulary.ends:
            break
        newest = torch.tensor([token])

    spelling, notes = vocabulary.pieces.spelling, list(prompt.notes)
    ended = bool(new) and new[-1] in vocabulary.ends
    written = new[:-1] if ended else new
    continuation = spelling.text(written)
    if stray := len(spelling.join(written)) - len(continuation.encode()):
        notes.append(f"Left out {stray:,} byte(s) that make no whole character.")
    if trace:
        labels = spelling.labels(new)
        draws = [replace(draw, label=label) for draw, label in zip(draws, labels, strict=True)]
    return Sampled(text, continuation, new, ended, sampling, draws, notes)


def generation(network: Gpt, vocabulary: Vocabulary, text: str, off: Heads) -> Generation:
    context, pieces = network.shape.context, vocabulary.pieces
    room = min(BEAM_LENGTH, context // 2)
    prompt = read_prompt(vocabulary, text, context - room, "that leaves room to write")
    limit = min(context - len(prompt.ids) + 1, 64) if vocabulary.items else room
    banned = _banned(network, vocabulary)

    def decoder() -> CachedDecoder:
        recorder = recorder_without(off).within("decoder")
        return network.decoder(prompt.ids, vocabulary.ends[0], banned, recorder)

    def decode(ids: Sequence[int]) -> str:
        return pieces.spelling.text([token for token in ids if token not in vocabulary.ends])

    def encode(more: str) -> list[int]:
        """What is typed after a word is the next word."""
        spaced = (
            not vocabulary.items
            and text[-1:].isascii()
            and text[-1:].strip()
            and more[:1].isalnum()
        )
        return pieces.ids([f" {more}" if spaced else more])[0]

    labels = pieces.labels(prompt.ids)
    return Generation(decoder, labels, limit, pieces.piece, decode, encode, prompt.notes)
