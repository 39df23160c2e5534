"""How the intake reads sentence pairs."""

from collections.abc import Callable, Collection
from typing import TypeVar

from nlplab.engine.data.demo import demo_split
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.reader import Reader, UnlabelledError, text_key
from nlplab.engine.data.sources import hold_out
from nlplab.engine.data.tables import SUFFIXES, Table, read_table
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import (
    NAMES,
    Direction,
    Pair,
    aligned_files,
    choose_columns,
    choose_sides,
    language_headings,
    read_aligned,
    text_columns,
)
from nlplab.engine.labs.translator.swaps import swapped
from nlplab.engine.labs.translator.vocabulary import standard_spelling
from nlplab.engine.messages import N_, Phrase, _, join_and

T = TypeVar("T")
DEMO_PAIRS = 8000


class PairReader(Reader[Pair]):
    task = N_("translation")
    unit = N_("pairs")
    headings = ("source", "target")
    suffixes = SUFFIXES
    joins_data_sets = True

    def __init__(
        self,
        settings: TranslatorSettings,
        is_backwards: Callable[[list[Pair]], bool] = lambda _: False,
    ) -> None:
        """`is_backwards` judges data that is not the model's own, and may be laid out otherwise."""
        super().__init__(settings)
        self.direction = Direction(settings.source, settings.target)
        self.is_backwards = is_backwards
        self.partners: dict[DataFile, DataFile | None] = {}  # an aligned source's target
        self.headed: Direction | None = None  # the first table's columns, if it names them
        self.last_set: list[DataFile] = []  # its files, of a+b
        self.last_pairs: set[Pair] = set()

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        groups = aligned_files(files)
        self.last_set = self._choose_aligned(files, groups) if groups else super().choose(files)
        return self.last_set

    def _choose_aligned(
        self, files: list[DataFile], groups: list[dict[str, DataFile]]
    ) -> list[DataFile]:
        names = sorted({name for group in groups if len(group) > 1 for name in group})
        source, target = self._as_asked(lambda asked: choose_sides(names, asked, self.source.name))
        self.guess("source", source, names)
        self.guess("target", target, names)
        for group in groups:
            self.left_out |= {
                file: Phrase("not {source} or {target}", source=source, target=target)
                for name, file in group.items()
                if name not in (source, target)
            }
            if first := group.get(source) or group.get(target):
                self.partners[first] = group.get(target) if source in group else None
        self.companions = {second: first for first, second in self.partners.items() if second}
        tables = set(super().choose(files)) - {file for group in groups for file in group.values()}
        self.left_out |= dict.fromkeys(tables, N_("a table, beside files that are aligned by line"))
        return [file for file in self.partners if file in files]

    def read(self, file: DataFile) -> list[Pair]:
        if file not in self.partners:
            pairs = self._read_table(file)
        elif partner := self.partners[file]:
            pairs = read_aligned(file, partner)
        else:
            alone = UnlabelledError if self.split_of(file.path.parts) == "test" else InputError
            raise alone(_("{file} has no matching file in the other language.", file=file))
        complete = [pair for pair in pairs if all(pair)]
        if not complete:
            raise UnlabelledError(_("{file} holds no sentence with a translation.", file=file))
        self.skipped[N_("pairs with an empty side")] += sum(map(any, pairs)) - len(complete)
        complete = list(map(self._spelt, complete))
        if file in self.last_set and self.settings.oversample > 1:
            self.last_pairs.update(complete)
        if self.other_data and self.is_backwards(complete):
            self.notes.append(
                _("{path} has the languages the other way round: swapped.", path=file.path)
            )
            return [Pair(pair.target, pair.source) for pair in complete]
        return complete

    def _read_table(self, file: DataFile) -> list[Pair]:
        text = file.text()
        headings = [] if self.first_release else language_headings(text)
        table = read_table(text, file, [*NAMES, *self.direction, *(self.headed or ()), *headings])
        table = table if self.first_release else table.unnested()
        self.notes += [note.replace(str(file), str(file.path)) for note in table.notes]
        if len(text_columns(table)) < 2:
            message = _(
                "{file} has one column of text. Put a tab between each sentence and its "
                "translation, or choose a folder with a file for each language, such as train.de "
                "and train.en."
            )
            raise UnlabelledError(message.format(file=file))
        source, target = self._columns(table)
        names = table.column_names()
        self.guess("source", names[source], names)
        self.guess("target", names[target], names)
        pairs = [Pair(row[source], row[target]) for row in table.rows]
        self.mark(map(self._spelt, pairs), table.splits())
        return pairs

    def _spelt(self, pair: Pair) -> Pair:
        return Pair(*map(standard_spelling, pair)) if self.settings.simplify else pair

    def _columns(self, table: Table) -> tuple[int, int]:
        """A later file may have the first one's columns in another order."""
        if self.headed and set(self.headed) <= set(table.names):
            return choose_columns(table, self.headed)
        tatoeba = self.source.spec.startswith("tatoeba-")
        source, target = self._as_asked(lambda asked: choose_columns(table, asked, tatoeba))
        if table.names and not self.headed:
            self.headed = Direction(table.names[source], table.names[target])
        return source, target

    def _as_asked(self, choose: Callable[[Direction], tuple[T, T]]) -> tuple[T, T]:
        try:
            return choose(self.direction)
        except InputError:
            if not self.other_data:
                raise
        sides = choose(Direction())
        asked = join_and(filter(None, self.direction))
        self.notes.append(
            _("{source} has no {asked} to choose.", source=self.source.name, asked=asked)
        )
        return sides

    def demo(self, split: str) -> list[Pair]:
        source, target = self._as_asked(lambda asked: choose_sides(["zh", "en"], asked, "demo"))
        self.guess("source", source, ["zh", "en"])
        self.guess("target", target, ["zh", "en"])
        texts = ((each.chinese_text, each.english_text) for each in demo_split(split, DEMO_PAIRS))
        return [Pair(zh, en) if source == "zh" else Pair(en, zh) for zh, en in texts]

    def key(self, example: Pair) -> str:
        """The source alone, so that its other translations cannot give the answer away."""
        # In 12+3 and 12-3 the sign is all that there is to learn.
        has_words = any(map(str.isalpha, example.source))
        return text_key(example.source) if has_words else "".join(example.source.split())

    def first_key(self, example: Pair) -> str:
        return self.key(example) if self.is_joined else example.source.casefold()

    @property
    def is_joined(self) -> bool:
        return len(self.source.parts()) > 1

    def content(self, example: Pair) -> tuple[str, ...]:
        return example

    def divide(
        self, examples: list[Pair], given: Collection[str], key: Callable[[Pair], str]
    ) -> dict[str, list[Pair]]:
        if self.is_joined:  # data sets overlap. The last one's spelling is kept
            distinct = {(key(pair), text_key(pair.target)): pair for pair in examples}
            self.skipped[N_("copies of a pair")] = len(examples) - len(distinct)
            examples = list(distinct.values())
        splits = super().divide(examples, given, key)
        if "dev" in splits and "test" not in given:
            halves = hold_out(splits["dev"], lambda pair: key(pair)[::-1], share=0.5)
            splits["dev"], splits["test"] = halves
        return splits

    def augmented(self, train: list[Pair]) -> list[Pair]:
        """One epoch. Held-out pairs are not among `train`, so nothing is made from them."""
        last = [pair for pair in train if pair in self.last_pairs]
        pairs: list[Pair] = train + last * (self.settings.oversample - 1)
        return pairs + swapped(pairs, self.settings.swaps) if self.settings.swaps else pairs

    def review(self, train: list[Pair]) -> None:
        sample = train[:: len(train) // 1000 + 1]
        if 2 * sum(pair.source == pair.target for pair in sample) > len(sample):
            self.warnings.append(
                _("Most targets equal their source: the model will learn to copy.")
            )
        elif len(sample) >= 50 and len({pair.target for pair in sample}) <= 10:
            self.warnings.append(
                _("There are few different targets: are they classes to fine-tune?")
            )
