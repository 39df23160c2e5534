"""Data for fine-tuning, once it is read: what is held out, and whether the base suits it."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from nlplab.engine.data.language import is_dna
from nlplab.engine.data.reader import text_key
from nlplab.engine.data.sources import hold_out
from nlplab.engine.encoders.vocabulary import pieces_of
from nlplab.engine.errors import InputError, RunError
from nlplab.engine.labs.finetune.coverage import find_base, measure, starter_base
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import RANDOM, TASKS, FinetuneSettings, split_base
from nlplab.engine.labs.finetune.labels import SCORES
from nlplab.engine.labs.finetune.reading import FormatReader
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import AUTO

HELD_OUT_ARTICLES = 0.2  # more than for sentences, as there are few
BETWEEN = "\x1f"  # in a key: what stands before it keeps examples on one side
ACCENTS = re.compile("[\u0300-\u036f]")


def _uncased_key(text: str) -> str:
    """An uncased BERT does not see accents either."""
    return text_key(text if text.isascii() else ACCENTS.sub("", unicodedata.normalize("NFD", text)))


_passage_key = lru_cache(maxsize=16)(_uncased_key)


class ExampleReader(FormatReader):
    """Only a `new_run` looks at the base."""

    def __init__(
        self, settings: FinetuneSettings, tasks: Sequence[str] = TASKS, new_run: bool = True
    ) -> None:
        super().__init__(settings, tasks)
        self.new_run = new_run

    def key(self, example: Example) -> str:
        if self.kind == "qa":
            return _passage_key(example.second) + BETWEEN + _uncased_key(example.text)
        if self.kind == "pair":
            return _uncased_key(example.text) + BETWEEN + _uncased_key(example.second)
        return _uncased_key(example.text)

    def first_key(self, example: Example) -> str:
        return example.second if self.kind == "qa" else example.text

    def divide(
        self, examples: list[Example], given: Collection[str], key: Callable[[Example], str]
    ) -> dict[str, list[Example]]:
        """Questions on one article or passage stay together, as do pairs with one first text."""
        if "dev" in given:
            return {"train": examples}
        train, dev = hold_out(examples, lambda example: example.article, HELD_OUT_ARTICLES)
        if not dev:
            train, dev = hold_out(examples, lambda example: key(example).partition(BETWEEN)[0])
        return {"train": train, "dev": dev} if dev else super().divide(examples, given, key)

    def content(self, example: Example) -> tuple[str, ...]:
        texts = (example.text, example.second) if example.second else (example.text,)
        return *texts, (" | " if self.kind == "qa" else " ").join(example.labels)

    def labels(self, example: Example) -> Sequence[str]:
        return () if self.kind == "qa" or self.labelling.kind == SCORES else example.labels

    def review(self, train: list[Example]) -> None:
        if self.kind == "qa":
            astray = sum(example.start < 0 for example in train)
            if astray == len(train):
                raise InputError(_("No answer in this data is a part of its passage."))
            self.skipped[N_("training questions whose answer is not in the passage")] = astray
        else:
            labels = [label for example in train for label in example.labels]
            self.notes += self.labelling.review(labels, are_tags=self.kind == "tag")
        if is_dna([example.text for example in train[:200]]):
            return
        if self.new_run:
            self._review_base([f"{example.text} {example.second}" for example in train])
        elif self.settings.base.lower() not in (AUTO, RANDOM):
            self.guess("base", self.settings.base)  # or a resumed run would note its data twice

    def _review_base(self, texts: list[str]) -> None:
        base = starter_base(texts) if self.settings.base == AUTO else self.settings.base
        if base.lower() == RANDOM:  # it learns a vocabulary if the starter's does not fit
            return
        try:
            coverage = measure(pieces_of(find_base(split_base(base)[1])), texts)
        except (InputError, RunError) as error:
            self.warnings.append(str(error))
            return
        others = [each for each in coverage.better_bases if each != base]
        if coverage.suits:
            self.notes.append(coverage.describe(base))
            self.guess("base", base, [base, *others])
        else:
            message = _("{coverage} A base that suits it: {base}.")
            self.warnings.append(message.format(coverage=coverage.describe(base), base=others[0]))
            self.guess("base", base, [*others, base])
