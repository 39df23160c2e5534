"""The key-value cache: never read a token twice

In a GPT a token sees only itself and the tokens before it. So its key and
value never change, and can be kept. Write multi-head self-attention for just
the newest tokens: a whole prompt, one token, or several.

`query`, `key` and `value` are torch tensors, (batch, new, width), for the new
tokens. `cache` is None at first, and later the earlier tokens' (keys, values),
each (batch, earlier, width). Each new token looks at all the earlier ones, at
the new ones before it, and at itself. The `heads` have slices of the width,
and scale their scores, as in the exercise multi-head-attention.

Return (mixed, (keys, values)). `mixed` is (batch, new, width). The keys and
values are the next call's cache: those of all the tokens so far, in order,
each (batch, earlier + new, width). You may use your `multi_head_attention`,
or torch's scaled_dot_product_attention.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.findings import Difference
from nlplab.engine.exercises.labelling import part_by_part
from nlplab.engine.exercises.translate.multi_head_attention import WRONG_SPLITS, Heads
from nlplab.engine.exercises.translate.wrong_attention import MASKINGS, Attention, inverted
from nlplab.engine.messages import _
from nlplab.engine.nn.attention import KeysAndValues, cached_attention

SKELETON = '''
import math

import torch


def cached_attention(query, key, value, cache, heads):
    """Returns (mixed, (keys, values))."""
    raise NotImplementedError
'''
HINTS = [
    "The result must be the last rows of what causal attention over the whole text would give.",
    "Join the cache and the new keys along the tokens' axis, and the values too. The mask is then "
    "(new, earlier + new), and no longer square.",
    "New token i stands at the position earlier + i, and may see the keys up to there. Those are "
    "the last rows of the full causal mask, not its first.",
]


def generate(dice: Dice) -> Arguments:
    batch, heads, new, earlier = dice.size(1, 3), dice.size(1, 3), dice.size(1, 4), dice.size(1, 5)
    width = heads * dice.size(1, 4)
    query, key, value = (dice.tensor(batch, new, width) for _ in range(3))
    stored = dice.tensor(batch, earlier, width), dice.tensor(batch, earlier, width)
    cache = dice.pick(None, stored, stored, stored)
    return {"query": query, "key": key, "value": value, "cache": cache, "heads": heads}


def compare(yours: Any, right: tuple[Tensor, KeysAndValues]) -> Difference | None:
    match yours:
        case [mixed, [keys, values]]:
            flat = part_by_part(mixed=("query", ""), keys=("token", ""), values=("token", ""))
            return flat((mixed, keys, values), (right[0], *right[1]))
    return Difference(_("The result should be (mixed, (keys, values))."))


EXERCISE = Exercise(
    cached_attention,
    generate,
    ready_made=("multi_head_attention_forward",),
    compare=compare,
    tries=40,
)
Keep = Callable[[Tensor, Tensor], Tensor]  # of the earlier keys or values, and the new


def _joined(earlier: Tensor, new: Tensor) -> Tensor:
    return torch.cat([earlier, new], 1)


def _new_first(earlier: Tensor, new: Tensor) -> Tensor:
    return _joined(new, earlier)


@dataclass(frozen=True)
class Cached:
    """Each default is right. `reach` is the last key that the first new token may see."""

    read: Keep = _joined
    stored: Keep = _joined
    reach: Callable[[int, int], int] = lambda earlier, new: earlier
    attend: Heads = field(default_factory=Heads)

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, cache: KeysAndValues | None, heads: int
    ) -> tuple[Tensor, KeysAndValues]:
        stored = key, value
        if cache is not None:
            stored = self.stored(cache[0], key), self.stored(cache[1], value)
            key, value = self.read(cache[0], key), self.read(cache[1], value)
        new, total = query.size(1), key.size(1)
        mask = torch.ones(new, total, dtype=torch.bool).tril(self.reach(total - new, new))
        return self.attend(query, key, value, mask, heads), stored


EXERCISE.mistakes_named(
    "mask-not-shifted",
    "Your mask treats the first new token as the first of the text, so it sees almost none of the "
    "cache. A triangle that starts in the corner, as is_causal's does, is right only without one.",
    Cached(reach=lambda earlier, new: 0),
    Cached(reach=lambda earlier, new: earlier if new == 1 else 0),
)
EXERCISE.mistakes_named(
    "sees-the-future",
    "When several tokens are new, one can look at those after it. "
    "Only a single new token needs no mask.",
    Cached(reach=lambda earlier, new: earlier + new),
    Cached(reach=lambda earlier, new: earlier + new if earlier else 0),
    Cached(reach=lambda earlier, new: earlier + 1),
)
EXERCISE.mistakes_named(
    "cannot-see-itself",
    "A new token looks only at the tokens before it. Its own key and value count too.",
    *(
        Cached(reach=lambda earlier, new: earlier - 1, attend=Heads(Attention(masking=masking)))
        for masking in MASKINGS[:2]
    ),
    Cached(
        reach=lambda earlier, new: earlier - 1,
        attend=Heads(Attention(softmax=lambda scores: scores.softmax(-1).nan_to_num())),
    ),
)
EXERCISE.mistakes_named(
    "cache-not-read",
    "The new tokens look only at each other. The model would forget all that it has written.",
    Cached(read=lambda earlier, new: new),
    Cached(read=lambda earlier, new: new, stored=lambda earlier, new: new),
)
EXERCISE.mistakes_named(
    "cache-not-extended",
    "This step's result is right, but the cache that you return lacks some tokens. "
    "The next step has nothing else to go on.",
    Cached(stored=lambda earlier, new: new),
    Cached(stored=lambda earlier, new: earlier),
)
EXERCISE.mistakes_named(
    "new-before-old",
    "You put the new keys and values in front of the earlier ones. "
    "The mask goes by their places, so they must stay in the text's order.",
    Cached(_new_first, _new_first),
)
EXERCISE.mistakes_named(
    "mask-inverted",
    "Each token looks at just the tokens after it. Check which cells your mask shuts out.",
    *(Cached(attend=Heads(Attention(masking=inverted(masking)))) for masking in MASKINGS),
)
EXERCISE.mistakes_named(
    "heads-scrambled",
    "The cache is right, but a head gets parts of the wrong tokens. "
    "view and reshape keep the numbers in their order, and never exchange two axes.",
    *(Cached(attend=heads) for heads in WRONG_SPLITS),
)
EXERCISE.mistakes_named(
    "wrong-scale",
    "The cache is right, but the scores are scaled by the wrong amount, or not at all. "
    "How many terms does one head's dot product have?",
    Cached(attend=Heads(Attention(lambda query, value: 1))),
    Cached(attend=Heads(Attention(lambda query, value: query.size(-1)))),
    Cached(attend=Heads(Attention(lambda query, _: math.sqrt(query.size(1) * query.size(-1))))),
)
