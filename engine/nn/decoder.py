"""A Transformer in the middle of writing: a translator's decoder, or a model that is only one."""

from collections.abc import Callable

from torch import Tensor

from nlplab.engine.nn.recorder import Recorder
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

    def step(self, tokens: Tensor | None) -> Tensor:
        new = self.prompt if tokens is None else tokens[:, None]
        states = self.stack.forward(
            self.embed(new, self.length),
            memory=self.memory,
            memory_mask=self.memory_mask,
            caches=self.caches,
            recorder=self.recorder,
        )
        self.length += new.size(1)
        return self.logits(states[:, -1]).log_softmax(-1)

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        for cache in self.caches:
            cache.own.keep(rows)
            if sentences is not None:  # a sentence's hypotheses share its memory's keys
                cache.cross.keep(sentences)
        if sentences is not None and self.memory_mask is not None:
            self.memory_mask = self.memory_mask[sentences]

    def attention(self) -> Tensor | None:
        """The mean of the last layer's heads, over the memory or else over the prompt."""
        if self.recorder is None:
            return None
        if self.memory is not None:
            return self.recorder.layers("cross.weights")[-1].mean(1).flatten(0, 1)
        return self.recorder.layers("self.weights")[-1].mean(1)[:, -1, : self.prompt.size(1)]
