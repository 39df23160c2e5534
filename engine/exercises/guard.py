"""A learner's function inside a real model: it ends in a result or a short message."""

import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

from nlplab.engine.errors import InputError
from nlplab.engine.exercises.comparing import is_array, is_tensor, misshapen, parts
from nlplab.engine.exercises.exercise import PATIENCE, Function
from nlplab.engine.exercises.learner import Learner, NoInput
from nlplab.engine.exercises.watchdog import Watched
from nlplab.engine.messages import _
from nlplab.engine.stand_ins import StandIn

COMPARED = 30  # the first calls, whose results must have the shapes of ours
NO_GRADIENTS = _(
    "No gradient can flow back through its result, so the model cannot learn. Stay in torch: "
    "detach(), item(), tolist() and NumPy all cut the way back."
)


def guarded_call(learner: Learner, work: Callable[[], Any], seconds: float, line: int = 1) -> Any:
    """`line` is blamed for an error that has none of its own."""
    streams, watched = (sys.stdin, sys.stdout, sys.stderr), Watched(learner, seconds)
    try:
        sys.stdin, sys.stdout, sys.stderr = NoInput(), learner, learner
        with watched:
            result = work()
            return list(result) if isinstance(result, Iterator) else result
    except (InputError, KeyboardInterrupt):  # from a function of ours that it was given to call
        raise
    except BaseException as error:
        if watched.out_of_memory:
            error = MemoryError().with_traceback(error.__traceback__)
        message, own_line = learner.explain(error)
        traceback.clear_frames(error.__traceback__)
        raise InputError.at(learner.name, own_line or line, message) from None
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams


@dataclass
class Guard:
    """Called in place of `ours`."""

    __wrapped__: Function  # theirs
    ours: Function
    learner: Learner
    stand_in: StandIn
    seconds: float
    first_use: Callable[[StandIn], object]
    calls: int = 0
    like: Any = None  # the last result of ours

    def __call__(self, *arguments: Any) -> Any:
        if not self.stand_in.used:
            self.stand_in.used = True
            self.first_use(self.stand_in)
        self.calls += 1
        precision = next(filter(_is_floating, arguments), None)
        arguments = tuple(_as_in_the_check(each, precision) for each in arguments)
        # Ours is not run too if it is slow, or would use up a generator or a cache.
        compared = self.calls <= COMPARED and self.seconds <= PATIENCE and _is_data(arguments)
        if compared:
            self.like = self.ours(*arguments)
        line = self.stand_in.line
        result = guarded_call(
            self.learner, lambda: self.__wrapped__(*arguments), self.seconds, line
        )
        if compared and (found := misshapen(result, self.like)):
            raise InputError.at(self.learner.name, line, found.message)
        if _cuts_gradients(arguments, result):
            raise InputError.at(self.learner.name, line, NO_GRADIENTS)
        return _converted(result, self.like, self.like if precision is None else precision)


def _as_in_the_check(argument: Any, precision: Any) -> Any:
    """There `view` works on any tensor, and a layer takes floats of any width."""
    if is_tensor(argument):
        return argument.contiguous()
    if is_tensor(precision) and isinstance(argument, Iterable) and all(map(callable, argument)):
        return [partial(_called_in, precision.dtype, layer) for layer in argument]
    return argument


def _called_in(dtype: Any, layer: Function, x: Any) -> Any:
    return layer(x.to(dtype)).to(x.dtype)


def _cuts_gradients(arguments: tuple[Any, ...], result: Any) -> bool:
    """Training would go on without a word, and all that comes before would learn nothing."""
    needed = any(is_tensor(each) and each.requires_grad for each in arguments)
    if not (needed and sys.modules["torch"].is_grad_enabled()):
        return False
    return not any(is_tensor(each) and each.requires_grad for each in parts(result))


def _is_data(arguments: tuple[Any, ...]) -> bool:
    kinds = Number | str | None
    return all(is_array(each) or isinstance(each, kinds) for each in parts(arguments))


def _is_floating(value: Any) -> bool:
    if is_tensor(value):
        return bool(value.is_floating_point())
    return isinstance(value, np.ndarray) and value.dtype.kind == "f"


def _converted(result: Any, like: Any, precision: Any) -> Any:
    """The check takes lists for arrays, and floats of any width, so the model must too."""
    if isinstance(result, tuple | list) and isinstance(like, tuple) and len(result) == len(like):
        return tuple(_converted(*pair, precision) for pair in zip(result, like, strict=True))
    if isinstance(like, float):
        return float(result)
    if isinstance(like, np.ndarray):
        floats = _is_floating(like) and isinstance(precision, np.ndarray)
        return np.asarray(result, precision.dtype if floats else like.dtype)
    if is_tensor(result) and is_tensor(precision) and _is_floating(result):
        return result.to(precision.dtype) if _is_floating(precision) else result
    return result
