"""The one way from DATA to a lab's examples: files, then examples, then splits, and a report."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Generic

from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.labels import count_classes, label_warnings
from nlplab.engine.data.layout import FileLayout, account, find_layout
from nlplab.engine.data.reader import E, Reader, UnlabelledError
from nlplab.engine.data.report import SPLITS, DataReport, skips, split_name
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, Phrase, _, join_and

SHOWN, SHOWN_LENGTH = 4, 400  # examples in a report, and characters in one of their cells
HEAVY_OVERLAP = 0.2
NO_ANSWERS = N_("unlabelled, so neither learnt from nor scored")


@dataclass(frozen=True)
class Splits(Generic[E]):
    examples: dict[str, list[E]]  # by split; none is empty
    keys: dict[str, list[str]]  # of those examples
    report: DataReport

    @property
    def train(self) -> list[E]:
        return self.examples["train"]

    @property
    def dev(self) -> list[E]:
        """The training examples, if they are too few to hold any out. The report warns of it."""
        return self.examples.get("dev", self.train)


class Intake(Generic[E]):
    """One reading of `source`. A split's files are opened only when it is asked for."""

    def __init__(self, source: Source, reader: Reader[E]) -> None:
        self.source, self.reader = source, reader
        reader.source = source
        self.parts: dict[DataFile, list[E]] = {}  # the files read so far
        self.unlabelled: dict[DataFile, UnlabelledError] = {}

    @cached_property
    def layout(self) -> FileLayout:
        if self.source.synthetic:
            return FileLayout([], {split: [] for split in SPLITS})
        return find_layout(self.source, self.reader)

    def read(self, split: str) -> list[E]:
        """What the files that are named for `split` hold."""
        if self.source.synthetic:
            return list(self.reader.demo(split))
        files = self.layout.splits.get(split, [])
        for file in files:
            if file not in self.parts and file not in self.reader.left_out:
                try:
                    self.parts[file] = list(self.reader.read(file))
                except UnlabelledError as error:
                    self.reader.left_out[file] = NO_ANSWERS
                    self.unlabelled[file] = error
        return [example for file in files for example in self.parts.get(file, ())]

    def require(self, split: str) -> list[E]:
        if examples := self.read(split):
            return examples
        first = self.layout.splits[split][0]
        raise self.unlabelled.get(first) or InputError(
            _("{file} holds no {unit}.", file=first, unit=_(self.reader.unit))
        )

    def remarks(self) -> list[str]:
        """What was left out of the files that have been read."""
        unread = [
            _("Left out {path}: {reason}.", path=file.path, reason=_(NO_ANSWERS))
            for file in self.unlabelled
        ]
        return [*unread, *skips(self.reader.skipped), *dict.fromkeys(self.reader.notes)]

    def splits(self, with_test: bool = False) -> Splits[E]:
        """Test files are opened only `with_test`, and change nothing in the other splits."""
        reader, given = self.reader, set(self.layout.splits)
        pool, dev = self._train_and_dev()
        pool_keys = list(map(reader.key, pool))
        if 2 * len(self._copies(dev, pool, pool_keys)) > len(pool):
            why = N_("it repeats most of the training data")
            reader.left_out |= dict.fromkeys(self.layout.splits["dev"], why)
            dev = []

        by = reader.first_key if reader.first_release or self.source.published else reader.key
        given = given if dev else given - {"dev"}
        rest, marked = self._take_marked(pool, pool_keys, given)
        found = reader.divide(rest, given | set(marked), by) | marked
        held_out = [split for split in SPLITS[1:] if found.get(split)]
        found["dev"] = dev or found.get("dev", [])
        train = found["train"]
        train_keys = pool_keys if train is pool else list(map(reader.key, train))

        # Copies leave the training side, so that dev scores stay comparable with other people's.
        copies = self._copies(found["dev"] + found.get("test", []), train, train_keys)
        if 0 < 2 * len(copies) <= len(train):
            reader.skipped[
                Phrase("training copies of held-out {unit}", unit=Phrase(reader.unit))
            ] = len(copies)
            kept = [place not in copies for place in range(len(train))]
            found["train"] = list(compress(train, kept))
            train_keys = list(compress(train_keys, kept))
        reader.review(found["train"])

        if with_test and "test" in given:
            found["test"] = self._test()
        examples = {split: found[split] for split in SPLITS if found.get(split)}
        keys = {
            split: train_keys if split == "train" else list(map(reader.key, members))
            for split, members in examples.items()
        }
        return Splits(examples, keys, self._report(examples, keys, held_out))

    def _take_marked(
        self, pool: list[E], keys: list[str], given: set[str]
    ) -> tuple[list[E], dict[str, list[E]]]:
        """The training examples, and those that a column puts in a split that no file gives."""
        if not self.reader.marked:
            return pool, {}
        parts: dict[str, list[E]] = {}
        for example, key in zip(pool, keys, strict=True):
            split = self.reader.marked.get(key, "train")
            parts.setdefault("train" if split in given else split, []).append(example)
        train = parts.pop("train", [])
        if not (train and parts):
            return pool, {}
        message = _("The table itself marks the rows for {splits}.")
        self.reader.notes.append(message.format(splits=join_and(map(split_name, parts))))
        return train, parts

    def _copies(self, held: list[E], examples: list[E], keys: list[str]) -> set[int]:
        """The places in `examples` of those that are `held` too."""
        if self.reader.first_release or self.source.synthetic:
            return set()
        held_keys = set(map(self.reader.key, held))
        places = compress(range(len(keys)), map(held_keys.__contains__, keys))
        return {place for place in places if not self.reader.may_repeat(examples[place])}

    def _test(self) -> list[E]:
        """A bad test file does not stand in the way of training."""
        try:
            return self.read("test")
        except InputError as error:
            self.reader.warnings.append(_("The test data cannot be scored. {error}", error=error))
            return []

    def _train_and_dev(self) -> tuple[list[E], list[E]]:
        if "train" in self.layout.splits:
            return self.require("train"), self.read("dev")
        if "dev" not in self.layout.splits:
            message = _("{data} holds only test files. To train on one, name the file itself.")
            cause = message.format(data=self.source.spec)
            raise InputError(cause)
        self.reader.notes.append(_("There is no train file, so the dev data is the training data."))
        return self.require("dev"), []

    def _report(
        self, examples: dict[str, list[E]], keys: dict[str, list[str]], held_out: list[str]
    ) -> DataReport:
        reader, train = self.reader, examples["train"]
        labels = {
            split: Counter(label for example in members for label in reader.labels(example))
            for split, members in examples.items()
        }
        classes, respellings = count_classes(labels)
        warnings = reader.warnings + label_warnings(classes)
        if "dev" not in examples and reader.needs_dev:
            message = _("Too few {unit} to hold any out: dev scores are on the training ones.")
            warnings.append(message.format(unit=_(reader.unit)))
        if not self.source.synthetic:
            warnings += _overlaps(examples, keys, reader)
        return DataReport(
            self.source.english_label,
            reader.task,
            reader.unit,
            account(self.layout, reader, {file: len(part) for file, part in self.parts.items()}),
            list(reader.guesses.values()),
            list(reader.headings),
            [
                [cell[:SHOWN_LENGTH] for cell in reader.content(example)]
                for example in _shown(train, reader)
            ],
            {split: len(members) for split, members in examples.items()},
            held_out,
            classes,
            {what: count for what, count in reader.skipped.items() if count},
            list(dict.fromkeys(reader.notes + respellings)),
            list(dict.fromkeys(warnings)),
        )


def _shown(train: list[E], reader: Reader[E]) -> list[E]:
    """From all over the data, and of as many classes as there is room for."""
    step = -(-len(train) // SHOWN)
    places, seen = [], set[frozenset[str]]()
    for start in range(0, len(train), step):
        ahead = chain(range(start, len(train)), range(start)) if seen != {frozenset()} else ()
        new = (at for at in ahead if frozenset(reader.labels(train[at])) not in seen)
        places.append(next(new, start))
        seen.add(frozenset(reader.labels(train[places[-1]])))
    return [train[at] for at in sorted(set(places))]


def _overlaps(
    examples: dict[str, list[E]], keys: dict[str, list[str]], reader: Reader[E]
) -> list[str]:
    """Copies of training examples, and dev texts that are only parts of training texts."""
    warnings, unit = [], _(reader.unit)
    trained = {*keys.get("dev", ()), *keys.get("test", ())}.intersection(keys["train"])
    for split in SPLITS[1:]:
        keyed = zip(examples.get(split, ()), keys.get(split, ()), strict=True)
        copies = [example for example, key in keyed if key in trained]
        if 2 * len(copies) <= len(keys.get(split, ())):
            copies = [example for example in copies if not reader.may_repeat(example)]
        if copies:
            message = _("{split} {unit} that are trained on too: {count:,}.")
            warnings.append(
                message.format(split=split_name(split).title(), unit=unit, count=len(copies))
            )
    text = "\n".join(keys["train"])
    long_enough = [key for key in keys.get("dev", ()) if len(key) >= 12 and key not in trained]
    most = max(20, min(200, 100_000_000 // (len(text) + 1)))
    sample = long_enough[:: len(long_enough) // most + 1]
    inside = sum(key in text for key in sample)
    if inside >= max(3, HEAVY_OVERLAP * len(sample)):
        message = _(
            "Heavy overlap: about {share:.0%} of the dev {unit} are part of a training one, so dev "
            "scores will flatter the model."
        )
        warnings.append(message.format(share=inside / len(sample), unit=unit))
    return warnings
