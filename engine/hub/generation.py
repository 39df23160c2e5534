"""Hugging Face models that write, of GPT-2's kind and of T5's: their attention and their beams."""

from collections.abc import Sequence
from functools import partial
from inspect import signature
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.batched_beam import batched_beam_search
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.engine.nn.encoder import CAUSAL
from nlplab.engine.nn.masks import causal_mask

CONTINUATION = 10  # tokens that GPT-2 adds: it seldom ends by itself


class HubDecoder:
    """Our beam search's `Decoder`, for one input."""

    def __init__(self, network: Any, prompt: list[int]) -> None:
        self.model, self.prompt = network.model, torch.tensor([prompt])
        self.end = _first(self.model.config.eos_token_id)
        self.cache: Any = None
        renamed = "cache" in signature(self.model.forward).parameters  # within transformers 5
        self.cache_name = "cache" if renamed else "past_key_values"
        self.weights: Tensor | None = None
        self.memory: Tensor | None = None
        if network.kind != CAUSAL:
            with torch.no_grad():
                self.memory = network.body(input_ids=self.prompt).last_hidden_state

    def step(self, tokens: Tensor | None) -> Tensor:
        shared = {self.cache_name: self.cache, "use_cache": True, "output_attentions": True}
        if self.memory is None:
            out = self.model(input_ids=self.prompt if tokens is None else tokens[:, None], **shared)
            weights = out.attentions[-1]
        else:
            if tokens is None:
                tokens = torch.tensor([_start(self.model)])
            memory = (self.memory.expand(len(tokens), -1, -1),)
            out = self.model(decoder_input_ids=tokens[:, None], encoder_outputs=memory, **shared)
            weights = out.cross_attentions[-1]
        self.cache = out.get("cache", out.get("past_key_values"))
        self.weights = weights[:, :, -1, : self.prompt.size(1)].mean(1)
        scores: Tensor = out.logits[:, -1].log_softmax(-1)
        return scores

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        self.cache.reorder_cache(rows)

    def attention(self) -> Tensor | None:
        return self.weights


def _first(token: int | list[int] | None) -> int:
    """Some models have several end tokens."""
    if token is None:
        raise InputError("This model's config.json names no token that starts or ends its output.")
    return token if isinstance(token, int) else token[0]


def _start(model: Any) -> int:
    return _first(model.generation_config.decoder_start_token_id)


def generation(network: Any, pieces: HubPieces, prompt: list[int], notes: list[str]) -> Generation:
    end = _first(network.model.config.eos_token_id)
    causal = network.kind == CAUSAL
    most = network.shape.max_tokens - (len(prompt) if causal else 1)
    if most < 1:
        raise InputError(f"The text fills all {len(prompt):,} positions, and leaves none to write.")

    def decode(ids: Sequence[int]) -> str:
        return str(pieces.tokenizer.decode([index for index in ids if index != end], False))

    def encode(text: str) -> list[int]:
        return pieces.ids([" " * causal + text])[0] if text else []

    limit = min(most, CONTINUATION if causal else 2 * len(prompt) + 10)
    source = [pieces.piece(index) for index in prompt]
    decoder = partial(HubDecoder, network, prompt)
    return Generation(decoder, source, limit, pieces.piece, decode, encode, notes)


@torch.no_grad()
def translating(network: Any, writing: Generation, ids: list[int], source: Tokens) -> Attention:
    """The three kinds of attention, while the model writes its greedy output."""
    written = batched_beam_search(writing.decoder(), [writing.limit], Search(width=1))[0][0].tokens
    read = [_start(network.model), *written[:-1]]
    seen = network.model(
        input_ids=torch.tensor([ids]),
        decoder_input_ids=torch.tensor([read]),
        output_attentions=True,
    )
    output = writing.decode(written)
    ends = [len(writing.decode(written[: count + 1])) for count in range(len(written))]
    spans = list(zip([0, *ends], ends, strict=False))
    labels = [writing.piece(index) for index in written]
    target = Tokens.of(output, labels, spans)
    keys = Tokens.single(writing.piece(read[0])) + Tokens.of(output, labels[:-1], spans[:-1])

    def stacked(layers: Sequence[Tensor]) -> Any:
        return torch.cat(list(layers)).numpy()

    hidden = ~causal_mask(len(read)).numpy()
    maps = [
        AttentionMap("cross", target, source, stacked(seen.cross_attentions)),
        AttentionMap("encoder", source, source, stacked(seen.encoder_attentions)),
        AttentionMap("decoder", target, keys, stacked(seen.decoder_attentions), hidden),
    ]
    return Attention(maps, output, writing.notes)
