"""Keys that go round a few choices."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def following(choice: T, choices: Sequence[T], by: int = 1) -> T:
    """The one so many places on. After one that is no choice comes the first."""
    return choices[(choices.index(choice) + by) % len(choices) if choice in choices else 0]
