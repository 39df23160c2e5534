"""A GPT writing: by sampling, or under a beam search."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from nlplab.engine.decoding.sampler import Sampler
from nlplab.engine.decoding.sampling import Prompt
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.reading import read_last
from nlplab.engine.inspect.recorded import recorder_without
from nlplab.engine.labs.gpt.model import Gpt
from nlplab.engine.labs.gpt.vocabulary import Vocabulary
from nlplab.engine.nn.decoder import CachedDecoder

BEAM_LENGTH = 10  # tokens that a beam search adds to a running text, which seldom ends by itself


def read_prompt(vocabulary: Vocabulary, text: str, limit: int, why: str = "") -> Prompt:
    prompt = read_last(vocabulary.pieces, text, vocabulary.start, limit, why)
    return replace(prompt, notes=prompt.notes + unseen_note(vocabulary, prompt.ids))


def unseen_note(vocabulary: Vocabulary, ids: Sequence[int]) -> list[str]:
    unseen, at, texts = set(vocabulary.unseen) - {vocabulary.start}, 0, []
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


def sampler(network: Gpt, vocabulary: Vocabulary) -> Sampler:
    start = partial(network.decoder, end=vocabulary.end, banned=_banned(network, vocabulary))
    return Sampler(start, network.shape.context, vocabulary.pieces.spelling)


def generation(network: Gpt, vocabulary: Vocabulary, text: str, off: Heads) -> Generation:
    context, pieces = network.shape.context, vocabulary.pieces
    room = min(BEAM_LENGTH, context // 2)
    prompt = read_prompt(vocabulary, text, context - room, "that leaves room to write")
    limit = min(context - len(prompt.ids) + 1, 64) if vocabulary.items else room
    banned = _banned(network, vocabulary)

    def decoder() -> CachedDecoder:
        recorder = recorder_without(off).within("decoder")
        return network.decoder(prompt.ids, vocabulary.end, banned, recorder)

    def decode(ids: Sequence[int]) -> str:
        return pieces.spelling.text([token for token in ids if token != vocabulary.end])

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
