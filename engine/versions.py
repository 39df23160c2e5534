"""Which version of a function runs: a learner's, the fast one, or the plain one that we teach."""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_in_force: list[object] = []  # the functions that have a stand-in now


class Replaceable(Generic[P, R]):
    """As a decorator, it marks a plain function that another may stand in for."""

    def __init__(self, plain: Callable[P, R], fast: Callable[P, R] | None = None) -> None:
        functools.update_wrapper(self, plain)
        self.plain = plain
        self.usual = self.chosen = fast or plain

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        return self.chosen(*arguments, **keywords)

    @property
    def is_replaced(self) -> bool:
        """If so, a fast path of another shape must give way to one that calls this."""
        return self.chosen is not self.usual


def sped_up_by(fast: Callable[..., Any]) -> Callable[[Callable[P, R]], Replaceable[P, R]]:
    """Like `Replaceable`, where `fast` takes the same arguments and usually runs instead."""
    return lambda plain: Replaceable(plain, fast)


@contextmanager
def replacing(stand_ins: Mapping[Replaceable[..., Any], Callable[..., Any]]) -> Iterator[None]:
    """Within this, and in every thread, each function's work is done by its stand-in."""
    before = {function: function.chosen for function in stand_ins}
    for function, stand_in in stand_ins.items():
        fresh = functools.partial(stand_in)  # a new object, even if it is `plain`
        function.chosen = functools.update_wrapper(fresh, stand_in, updated=())
    _in_force.extend(stand_ins)
    try:
        yield
    finally:
        for function, chosen in before.items():
            function.chosen = chosen
            _in_force.remove(function)


def is_any_replaced() -> bool:
    """For a fast path that must not import all that it does without, such as torch."""
    return bool(_in_force)
