"""Hugging Face models that write, of GPT-2's kind and of T5's: their attention and their beams."""

from collections.abc import Sequence
from functools import partial
from inspect import signature
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.data.batching import Indices
from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.batched_beam import batched_beam_search
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.sampler import Sampler, as_reader
from nlplab.engine.decoding.sampling import EncodedPrompt
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.hub.rules import Rules
from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.engine.messages import _
from nlplab.engine.nn.encoder import CAUSAL
from nlplab.engine.nn.masks import causal_mask
from nlplab.engine.nn.softmax import Floats


class HubDecoder:
    """Our beam search's `Decoder`, for one input."""

    def __init__(self, network: Any, rules: Rules) -> None:
        self.model, self.rules, self.end = network.model, rules, rules.ends[0]
        self.prompt, self.read = torch.tensor([rules.prompt]), torch.tensor([rules.begun])
        self.cache: Any = None
        renamed = "cache" in signature(self.model.forward).parameters  # within transformers 5
        self.cache_name = "cache" if renamed else "past_key_values"
        self.weights: Floats | None = None
        self.memory: Tensor | None = None
        if network.kind != CAUSAL:
            with torch.no_grad():
                self.memory = network.body(input_ids=self.prompt).last_hidden_state

    @torch.inference_mode()
    def step(self, tokens: Indices | None) -> Floats:
        shared = {self.cache_name: self.cache, "use_cache": True, "output_attentions": True}
        new = self.read
        if tokens is not None:
            new = torch.tensor(tokens)[:, None]
            self.read = torch.cat([self.read, new], 1)
        if self.memory is None:
            out = self.model(input_ids=new, **shared)
            weights = out.attentions[-1]
        else:
            memory = (self.memory.expand(len(new), -1, -1),)
            out = self.model(decoder_input_ids=new, encoder_outputs=memory, **shared)
            weights = out.cross_attentions[-1]
        self.cache = out.get("cache", out.get("past_key_values"))
        self.weights = weights[:, :, -1, : self.prompt.size(1)].mean(1).float().numpy()
        return self.rules.log_probabilities(self.read, out.logits[:, -1]).float().numpy()

    @torch.inference_mode()
    def keep(self, rows: Indices) -> None:
        self.cache.reorder_cache(torch.tensor(rows))
        self.read = self.read[rows]

    def attention(self) -> Floats | None:
        return self.weights


def generation(network: Any, pieces: HubPieces, prompt: list[int], notes: list[str]) -> Generation:
    rules = Rules(network.model, prompt, network.shape.max_tokens)
    unwritten = {*rules.ends, *rules.forced} & pieces.specials | {rules.ends[0]}
    if followed := ", ".join(rules.processors):
        notes = [
            *notes,
            _("The model's generation_config.json shapes the output: {rules}.", rules=followed),
        ]

    def decode(ids: Sequence[int]) -> str:
        return str(pieces.tokenizer.decode([each for each in ids if each not in unwritten], False))

    def encode(text: str) -> list[int]:
        spaced = f" {text}" if rules.continues else text
        return [*rules.forced, *pieces.ids([spaced])[0]] if text else []

    source = [pieces.piece(index) for index in prompt]
    decoder = partial(HubDecoder, network, rules)
    room = network.shape.max_tokens - len(rules.begun)
    return Generation(decoder, source, rules.limit, pieces.piece, decode, encode, notes, room)


def sampler(network: Any, pieces: HubPieces, prompt: EncodedPrompt) -> Sampler:
    context = network.shape.max_tokens

    def start(ids: list[int]) -> HubDecoder:
        return HubDecoder(network, Rules(network.model, ids, context + 1))

    return Sampler(prompt, partial(as_reader, start), context, start([0]).end, pieces.spelling)


@torch.no_grad()
def translating(network: Any, writing: Generation, ids: list[int], source: Tokens) -> Attention:
    """The three kinds of attention, while the model writes its greedy output."""
    written = batched_beam_search(writing.decoder(), [writing.limit], Search(width=1))[0][0].tokens
    read = [*Rules(network.model, ids, network.shape.max_tokens).begun, *written[:-1]]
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

    masked = ~causal_mask(len(read)).numpy()
    maps = [
        AttentionMap("cross", target, source, stacked(seen.cross_attentions)),
        AttentionMap("encoder", source, source, stacked(seen.encoder_attentions)),
        AttentionMap("decoder", target, keys, stacked(seen.decoder_attentions), masked),
    ]
    return Attention(maps, output, writing.notes)
