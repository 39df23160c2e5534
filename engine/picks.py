"""What a preview lets the user pick, and what they have picked. It follows each new reading."""

from collections.abc import Mapping
from dataclasses import replace

from nlplab.engine.data.report import DataReport, Guess
from nlplab.engine.labs import Lab
from nlplab.engine.messages import N_
from nlplab.engine.preview import ENCODINGS, Unreadable
from nlplab.engine.settings import AUTO, describe

ENCODING, TASK, BASE = "encoding", "task", "base"


class Picks:
    def __init__(self, lab: Lab, given: Mapping[str, str]) -> None:
        self.settings = describe(lab.settings)
        self.columns = [name for name, each in self.settings.items() if each.column]
        self.given = {name: value for name, value in given.items() if name in self.settings}
        self.picked: dict[str, str] = {}
        self.guesses: dict[str, Guess] = {}  # by setting, each with the value now in force
        self.offer = ""  # a base that suits the text better than the one in force

    @property
    def offer_for(self) -> str:
        return BASE if self.offer else ""

    def origin(self, setting: str) -> str:
        if setting in self.picked or setting in self.given:
            return N_("picked")
        if setting in (ENCODING, BASE):
            return N_("default")
        return N_("guessed") if self.guesses[setting].value else ""

    def neighbour(self, setting: str, by: int) -> str:
        """The next choice or the one before, passing over columns picked for something else."""
        guess = self.guesses[setting]
        others = [name for name in self.columns if name != setting and setting in self.columns]
        taken = {self.picked.get(name) for name in others}
        free = [each for each in guess.choices if each not in taken]
        free = free if len(free) > 1 else guess.choices  # of two, the other is still to be had
        index = free.index(guess.value) + by if guess.value in free else min(0, by)
        return free[index % len(free)]

    def pick(self, setting: str, choice: str) -> None:
        """An empty choice takes the pick back. Picks that would clash with a new one give way."""
        for column in self.columns:
            taken = setting in self.columns and self.picked.get(column) == choice
            if taken or setting in (TASK, ENCODING):
                self._set(column, "")
        self._set(setting, choice)
        self.offer = ""

    def _set(self, setting: str, value: str) -> None:
        self.picked.pop(setting, None)
        if value:
            self.picked[setting] = value
        if setting in self.guesses:
            self.guesses[setting] = replace(self.guesses[setting], value=value)

    def learn(self, answer: DataReport | Unreadable) -> None:
        found = {each.setting: each for each in answer.guesses if len(each.choices) > 1}
        base = found.get(BASE)
        self.offer = base.choices[0] if base and base.choices[0] != base.value else ""
        # What was picked stays on offer whatever came of it, or there would be no way back.
        guesses = {name: each for name, each in self.guesses.items() if name in self.picked}
        if isinstance(answer, Unreadable) and answer.setting != ENCODING:
            guesses = {name: replace(each, value="") for name, each in self.guesses.items()}
            if TASK in self.settings:
                tasks = [each for each in self.settings[TASK].choices if each != AUTO]
                guesses.setdefault(TASK, Guess(TASK, "", tasks))
        guesses |= {name: self._in_known_order(each) for name, each in found.items()}
        if isinstance(answer, Unreadable) or answer.unit != "images":
            guesses[ENCODING] = Guess(ENCODING, ENCODINGS[0], list(ENCODINGS))
        order = [TASK, *self.columns, *self.settings, ENCODING]
        self.guesses = {
            name: replace(guesses[name], value=self.picked.get(name, guesses[name].value))
            for name in order
            if name in guesses
        }

    def _in_known_order(self, guess: Guess) -> Guess:
        """Choices must not change places under the arrow keys."""
        known = self.guesses.get(guess.setting)
        if known and set(guess.choices) <= set(known.choices):
            return replace(guess, choices=known.choices)
        return guess
