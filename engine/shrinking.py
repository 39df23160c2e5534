"""From an input on which a program fails to a small one on which it fails in the same way."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Failure = TypeVar("Failure")
Input = TypeVar("Input")


def ever_smaller(
    failure: Failure,
    smaller: Callable[[Failure], Iterable[Input]],
    attempt: Callable[[Input], Failure | None],
    seconds: float,
) -> Iterator[Failure]:
    """Take each smaller input that still fails, until none is left or time is up."""
    deadline = time.monotonic() + seconds
    skip = 0  # after a success go on from the same place: the cuts before it have just failed
    while True:
        for place, candidate in enumerate(islice(smaller(failure), skip, None), skip):
            if time.monotonic() > deadline:
                return
            if found := attempt(candidate):
                failure, skip = found, place
                yield failure
                break
        else:
            if not skip:
                return
            skip = 0
