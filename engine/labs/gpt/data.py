"""Reading a GPT's text exactly as it was written: as running text, or an item a line."""

import random
import string
from collections.abc import Callable, Collection

from nlplab.engine.data.batching import spread
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.sources import hold_out
from nlplab.engine.data.texts import ExactTextReader, Paragraph
from nlplab.engine.labs.gpt.lab import GptSettings
from nlplab.engine.messages import N_

ITEM_LENGTH = 40  # characters: nearly every line of a list is shorter
ITEM_WORDS = 4
LONG_PASSAGE = 4000  # characters
CODE = (".py", ".c", ".h", ".cpp", ".java", ".js", ".rs", ".go", ".tex", ".rst", ".html", ".abc")
REPEAT_LETTERS = string.ascii_letters + string.digits + "+/"
REPEAT_LENGTH, REPEAT_PERIODS = 31, (4, 15)


def is_a_list(text: str) -> bool:
    """Short lines that stand alone: no paragraphs, no indentation, and few of them sentences."""
    lines = text[:200_000].strip().split("\n")

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(line)) for line in lines) / len(lines)

    return (
        len(set(lines)) > 2
        and share(lambda line: len(line) > ITEM_LENGTH) < 0.05
        and share(lambda line: len(line.split()) > ITEM_WORDS) < 0.3
        and share(lambda line: not line or (line[0].isspace() and line.strip())) < 0.05
        and share(lambda line: line.rstrip().endswith(tuple(".,;:!?。，；：！？"))) < 0.3
    )


def repeats(split: str) -> list[str]:
    """Random letters that repeat at a random period. Only copying can predict any of them."""
    dice = random.Random(split)
    periods = (dice.randint(*REPEAT_PERIODS) for _ in range(20_000 if split == "train" else 400))
    units = ("".join(dice.choices(REPEAT_LETTERS, k=period)) for period in periods)
    return [(unit * REPEAT_LENGTH)[:REPEAT_LENGTH] for unit in units]


class GptReader(ExactTextReader):
    """An item keeps the line break after it. Items are held out at random, not from the end."""

    settings: GptSettings
    suffixes = (*ExactTextReader.suffixes, *CODE)
    demo_sentences = 12_000

    def __init__(self, settings: GptSettings) -> None:
        super().__init__(settings)
        self.items: bool | None = None  # the first file decides

    def _decide(self, looks_like_items: bool) -> None:
        if self.items is None:
            given = self.settings.lines
            self.items = looks_like_items if given == "auto" else given == "items"
            self.guess("lines", "items" if self.items else "text", ["items", "text"])
            if self.items:
                self.task, self.unit = N_("an item a line"), N_("items")

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        """Programs and markup are texts too, unless they only lie beside a larger text."""
        texts = super().choose(files)
        stems = {file.path.with_suffix("") for file in texts}  # book.html is book.txt again
        code = [f for f in files if f.name.endswith(CODE) and f.path.with_suffix("") not in stems]
        if sum(file.size for file in code) > sum(file.size for file in texts):
            return [*texts, *code]
        return texts or code

    def read(self, file: DataFile) -> list[Paragraph]:
        texts = self.texts(file)
        if self.items is not False and any(map(str.strip, texts)):
            self._decide(is_a_list("\n".join(texts)))
        if not self.items:
            return self.passages(texts)
        lines = (line for text in texts for line in text.split("\n"))
        return [Paragraph(f"{line}\n", 0) for line in lines if line.strip()]

    def demo(self, split: str) -> list[Paragraph]:
        self._decide(self.settings.demo == "repeats")
        if self.settings.demo == "repeats":
            return [Paragraph(f"{line}\n", 0) for line in repeats(split)]
        return super().demo(split)

    def key(self, example: Paragraph) -> str:
        return example.text if self.items else super().key(example)

    def may_repeat(self, example: Paragraph) -> bool:
        return not self.items and super().may_repeat(example)

    def divide(
        self, examples: list[Paragraph], given: Collection[str], key: Callable[[Paragraph], str]
    ) -> dict[str, list[Paragraph]]:
        if not self.items or "dev" in given:
            return super().divide(examples, given, key)
        train, dev = hold_out(examples, key)
        return {"train": train, "dev": dev}


def characters_in(passages: list[Paragraph]) -> int:
    return sum(len(passage.text) for passage in passages)


def at_most(passages: list[Paragraph], characters: int) -> list[str]:
    """Their texts; of too many, about so many characters in long runs, spread evenly."""
    total = characters_in(passages)
    if total <= characters:
        return [passage.text for passage in passages]
    longest = max(LONG_PASSAGE, characters // 100)  # a whole text may be one line
    texts = [text[at : at + longest] for text, _ in passages for at in range(0, len(text), longest)]
    run = max(1, len(texts) * characters // total // 100)
    starts = range(0, len(texts), run)
    kept = spread(starts, max(1, len(starts) * characters // total))
    return [text[:characters] for start in kept for text in texts[start : start + run]]
