"""A view whose computation is so quick that it runs as the key is pressed."""

from functools import cached_property
from typing import ClassVar, Generic, TypeVar

from nlplab.engine.messages import pgettext
from nlplab.tui.views.view import Sheet, View

Found = TypeVar("Found")


class IdeaView(View, Generic[Found]):
    UNIT: ClassVar[str] = pgettext("unit", "step")
    STEPS: ClassVar[int] = 0
    SPEED: ClassVar[float] = 2  # steps a second

    def __init__(self) -> None:
        super().__init__()
        self.stepper.load(self.STEPS, 0, self.SPEED, self.UNIT)

    def compute(self) -> Found:
        raise NotImplementedError

    def draw(self, found: Found) -> Sheet:
        raise NotImplementedError

    @cached_property
    def found(self) -> Found:
        return self.compute()

    def show_example(self, text: str) -> None:
        """For a lesson, which has set its choices. It takes no text."""
        self.recompute()

    def recompute(self) -> None:
        """A choice that `compute` reads has changed."""
        self.found = self.compute()
        self.redraw()

    def redraw(self) -> None:
        self.paint(self.draw(self.found))
