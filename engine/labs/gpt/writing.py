"""A GPT writing in torch: for sampling, or under a beam search."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from nlplab.engine.decoding.sampler import Reader, as_reader
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.recorded import recorder_without
from nlplab.engine.labs.gpt.model import Gpt
from nlplab.engine.labs.gpt.prompts import read_prompt
from nlplab.engine.labs.gpt.vocabulary import Vocabulary
from nlplab.engine.messages import _
from nlplab.engine.nn.decoder import CachedDecoder

BEAM_LENGTH = 10  # tokens that a beam search adds to a running text, which seldom ends by itself


def _banned(network: Gpt, vocabulary: Vocabulary) -> Tensor:
    banned = torch.zeros(network.shape.vocabulary, dtype=torch.bool)
    banned[list(vocabulary.unseen)] = True
    return banned


def reader(network: Gpt, vocabulary: Vocabulary) -> Reader:
    banned = _banned(network, vocabulary)
    return as_reader(partial(network.decoder, end=vocabulary.end, banned=banned))


def generation(network: Gpt, vocabulary: Vocabulary, text: str, off: Heads) -> Generation:
    context, pieces = network.shape.context, vocabulary.pieces
    room = min(BEAM_LENGTH, context // 2)
    prompt = read_prompt(vocabulary, text, context - room, _("that leaves room to write"))
    limit = min(context - len(prompt.ids) + 1, 64) if vocabulary.items else room
    banned = _banned(network, vocabulary)
    ends_in_a_word = not vocabulary.items and "!" <= text[-1:] <= "~"

    def decoder() -> CachedDecoder:
        recorder = recorder_without(off).within("decoder")
        return network.decoder(prompt.ids, vocabulary.end, banned, recorder)

    def decode(ids: Sequence[int]) -> str:
        return pieces.spelling.text([token for token in ids if token != vocabulary.end])

    def encode(more: str) -> list[int]:
        """What is typed after a word is the next word."""
        spaced = ends_in_a_word and more[:1].isalnum()
        return pieces.ids([f" {more}" if spaced else more])[0]

    labels = pieces.labels(prompt.ids)
    most = context - len(prompt.ids) + 1
    return Generation(decoder, labels, limit, pieces.piece, decode, encode, prompt.notes, most)
