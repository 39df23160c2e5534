"""One learner at one step: what they have answered, and what the pictures really showed."""

from dataclasses import dataclass, field
from string import Formatter
from typing import Any

from nlplab.engine.lessons.claims import Names, evaluate_all, holds
from nlplab.engine.lessons.lesson import Choice, Step
from nlplab.engine.messages import translate_paragraphs

UNKNOWN = "⋯"  # in place of a value, until its picture has come


@dataclass
class Visit:
    step: Step
    settled: bool = False  # the question is answered, or the task is done or skipped
    chosen: Choice | None = None
    did_it: bool = False
    opening_text: str = ""
    opening_settings: dict[str, Any] = field(default_factory=dict)
    strayed: bool = False  # the learner has changed what the question or the task is about
    facts: dict[str, Any] | None = None  # None until the picture has come
    results: dict[str, Any] | None = None
    false_claims: list[str] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return self.step.has_task and not self.settled

    def see_opening(self, picture: Names) -> None:
        self.facts, self.opening_text = evaluate_all(self.step.facts, picture), picture["text"]
        self.opening_settings = self._fixed_settings(picture)
        if not self.step.has_task:
            self.see_outcome(picture)

    def is_done_in(self, picture: Names) -> bool:
        if not self.step.until or self._has_another_text(picture):
            return False
        return holds(self.step.until, self._with_values(picture))

    def strays_in(self, picture: Names) -> bool:
        changed = self._fixed_settings(picture) != self.opening_settings
        return changed or self._has_another_text(picture)

    def _has_another_text(self, picture: Names) -> bool:
        """Unless the task is to change the text, the step speaks of its own."""
        is_the_task = self.step.do and self.step.reveal.text != self.step.setup.text
        return picture["text"] != self.opening_text and not is_the_task

    def _fixed_settings(self, picture: Names) -> dict[str, Any]:
        """Those that the step sets and does not ask to have changed. A cursor only points."""
        setup, reveal = self.step.setup, self.step.reveal
        names = [name for name in setup.set if name != "cursor"]
        if self.step.do and reveal.keys != setup.keys:  # which could change any of them
            names = []
        elif self.step.do:
            names = [name for name in names if reveal.set.get(name) == setup.set[name]]
        return {name: getattr(picture["view"], name) for name in names}

    def see_outcome(self, picture: Names) -> None:
        self.results = evaluate_all(self.step.results, self._with_values(picture))
        names = self._with_values(picture)
        self.false_claims = [claim for claim in self.step.all_claims if not holds(claim, names)]

    def _with_values(self, picture: Names) -> Names:
        return {**picture, **(self.facts or {}), **(self.results or {})}

    def filled(self, words: str) -> str:
        """With each {name} or {name:form} put in."""
        values, text = self._with_values({}), ""
        for literal, name, form, _conversion in Formatter().parse(words):
            try:
                text += literal if name is None else literal + format(values[name], form or "")
            except (KeyError, ValueError, TypeError):
                text += literal + UNKNOWN
        return text


def unwrapped(prose: str) -> str:
    """Translated, with a line a paragraph."""
    paragraphs = translate_paragraphs(prose).split("\n\n")
    return "\n".join(paragraph.replace("\n", " ").strip() for paragraph in paragraphs)
