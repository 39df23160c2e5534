"""A Transformer block: residual connections and norms

A block passes `x` through its layers in turn: attention, perhaps attention to
the source, then a feed-forward layer. No layer replaces `x`. Its result is
added to `x`, which is the residual connection, and the next layer goes on
from there. Each layer has a norm of its own, in one of two places:

- If `pre_norm` is true, the layer reads a normalised copy of `x`. Nothing
  else is normalised.
- If not, the layer reads `x` as it is, and the sum is normalised.

`x` is a torch tensor, (batch, length, width). `layers` and `norms` are lists
of equal length, of functions from such a tensor to another. Return the last
`x`. The check passes simple functions, so that you can follow it by hand.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.nn.transformer import Layer, block, without_residuals

SKELETON = '''
def block(x, layers, norms, pre_norm):
    """(batch, length, width) -> (batch, length, width)"""
    raise NotImplementedError
'''
HINTS = [
    "Write it for one layer first, as two formulas in x, layer and norm.",
    "With pre-norm, a layer that returns zeros must leave x exactly as it was.",
    "Loop over zip(layers, norms). Pre-norm has the norm innermost, inside the layer's call; "
    "post-norm has it outermost, around the sum. Avoid +=, which changes the caller's tensor.",
]


@dataclass(frozen=True)
class Line:
    """A stand-in for a layer or a norm. The order in which two are applied matters."""

    slope: int
    offset: int

    def __call__(self, x: Tensor) -> Tensor:
        return self.slope * x + self.offset

    def __repr__(self) -> str:
        return f"lambda x: {self.slope} * x + {self.offset}"


def generate(dice: Dice) -> Arguments:
    def line() -> Line:
        return Line(int(dice.random.choice([-2, 2, 3])), int(dice.random.integers(1, 5)))

    count = dice.size(1, 3)
    return {
        "x": dice.tensor(dice.size(1, 2), dice.size(1, 3), dice.size(1, 4)),
        "layers": [line() for _ in range(count)],
        "norms": [line() for _ in range(count)],
        "pre_norm": dice.pick(True, False),
    }


EXERCISE = Exercise(block, generate, compare=with_axes("token", ""), tries=40)
right = block.plain
Step = Callable[[Tensor, Tensor, Layer, Layer], Tensor]  # the block's input, x, a layer, its norm


def _steps(pre: Step | None = None, post: Step | None = None) -> Function:
    """A block with a wrong step for pre-norm, for post-norm or for both."""

    def wrong(x: Tensor, layers: Sequence[Layer], norms: Sequence[Layer], pre_norm: bool) -> Tensor:
        step, first = pre if pre_norm else post, x
        for layer, norm in zip(layers, norms, strict=True):
            x = step(first, x, layer, norm) if step else right(x, [layer], [norm], pre_norm)
        return x

    return wrong


EXERCISE.mistakes_named(
    "no-residual",
    "Each layer's result replaces x. "
    "A deep stack trains only if there is also a way past every layer.",
    without_residuals,
    _steps(pre=lambda first, x, layer, norm: layer(norm(x))),
    _steps(post=lambda first, x, layer, norm: norm(layer(x))),
)
EXERCISE.mistakes_named(
    "residual-normalised",
    "With pre-norm, you add the layer's result to the normalised x. "
    "Only the layer should see that copy.",
    _steps(pre=lambda first, x, layer, norm: norm(x) + layer(norm(x))),
)
EXERCISE.mistakes_named(
    "residual-from-the-start",
    "Every layer's result is added to the block's own input, so the earlier sums are lost. "
    "Each layer goes on from the one before.",
    _steps(
        lambda first, x, layer, norm: first + layer(norm(x)),
        lambda first, x, layer, norm: norm(first + layer(x)),
    ),
)
EXERCISE.mistakes_named(
    "layers-side-by-side",
    "Every layer reads the block's own input. A later one should see what the earlier ones added.",
    _steps(
        lambda first, x, layer, norm: x + layer(norm(first)),
        lambda first, x, layer, norm: norm(x + layer(first)),
    ),
)
EXERCISE.mistakes_named(
    "norm-before-the-sum",
    "You normalise the layer's result, and then add it. Neither form has its norm there.",
    _steps(post=lambda first, x, layer, norm: x + norm(layer(x))),
    _steps(pre=lambda first, x, layer, norm: x + norm(layer(x))),
)
EXERCISE.mistakes_named(
    "pre-and-post-mixed-up",
    "You use one form where the other is asked for. `pre_norm` says which it is to be.",
    lambda x, layers, norms, pre_norm: right(x, layers, norms, not pre_norm),
    lambda x, layers, norms, pre_norm: right(x, layers, norms, pre_norm=True),
    lambda x, layers, norms, pre_norm: right(x, layers, norms, pre_norm=False),
)
EXERCISE.mistakes_named(
    "one-norm-for-all",
    "Every layer uses the same norm. Each norm has a learnt gain and bias, for its own layer.",
    lambda x, layers, norms, pre_norm: right(x, layers, norms[:1] * len(layers), pre_norm),
    lambda x, layers, norms, pre_norm: right(x, layers, norms[-1:] * len(layers), pre_norm),
)
EXERCISE.mistakes_named(
    "first-layer-only",
    "Only the first layer is applied. Does your function return too early?",
    lambda x, layers, norms, pre_norm: right(x, layers[:1], norms[:1], pre_norm),
)
