"""A Transformer in the middle of writing: a translator's decoder, or a model that is only one."""

from collections.abc import Callable

import torch
from torch import Tensor

from nlplab.engine.data.batching import Indices
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.softmax import Floats
from nlplab.engine.nn.transformer import BlockCache, Stack


class CachedDecoder:
    """Reads the prompt at its first step, and then only the newest token of each row.

    The earlier tokens' keys and values are cached. This is beam search's `Decoder`.
    """

    def __init__(
        self,
        embed: Callable[[Tensor, int], Tensor],  # (rows, new) tokens, and the first one's position
        stack: Stack,
        logits: Callable[[Tensor], Tensor],  # (rows, width) -> (rows, vocabulary)
        prompt: Tensor,  # (sentences, length), without padding
        end: int,
        *,
        memory: Tensor | None = None,
        memory_mask: Tensor | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self.embed, self.stack, self.logits = embed, stack, logits
        self.prompt, self.end = prompt, end
        self.memory, self.memory_mask, self.recorder = memory, memory_mask, recorder
        self.caches = [BlockCache() for _ in stack.blocks]
        self.length = 0

    @torch.inference_mode()
    def step(self, tokens: Indices | None) -> Floats:
        new = self.prompt if tokens is None else self.prompt.new_tensor(tokens)[:, None]
        states = self.stack.forward(
            self.embed(new, self.length),
            memory=self.memory,
            memory_mask=self.memory_mask,
            caches=self.caches,
            recorder=self.recorder,
        )
        self.length += new.size(1)
        return self.logits(states[:, -1]).log_softmax(-1).cpu().numpy()

    @torch.inference_mode()
    def keep(self, rows: Indices) -> None:
        kept = self.prompt.new_tensor(rows)
        is_shared = len(self.prompt) == 1  # one sentence's hypotheses share its memory's keys
        for cache in self.caches:
            cache.own.keep(kept)
            if not is_shared:
                cache.cross.keep(kept)
        if self.memory_mask is not None and not is_shared:
            self.memory_mask = self.memory_mask[kept]

    def attention(self) -> Floats | None:
        """The mean of the last layer's heads, over the memory or else over the prompt."""
        if self.recorder is None:
            return None
        if self.memory is not None:
            return self.recorder.layers("cross.weights")[-1].mean(1).flatten(0, 1).numpy()
        weights = self.recorder.layers("self.weights")[-1].mean(1)
        return weights[:, -1, : self.prompt.size(1)].numpy()
