"""Which sentence pairs are for training, for dev scores and for `eval`."""

from collections.abc import Callable
from functools import partial

from nlplab.engine.data.demo import demo_split
from nlplab.engine.data.sources import Source, by_split, hold_out
from nlplab.engine.data.tables import SUFFIXES
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.pairs import (
    Direction,
    Note,
    Pair,
    aligned_files,
    choose_sides,
    read_aligned,
    read_columns,
)

DEMO_PAIRS = 8000


class Corpus:
    """The pairs that DATA names. A split's files are read only when it is asked for."""

    def __init__(self, data: Source, direction: Direction, note: Note = lambda _: None) -> None:
        self.data, self.note = data, note
        self.readers: dict[str, list[Callable[[], list[Pair]]]] = {}
        if data.synthetic:
            into_english = choose_sides(["zh", "en"], direction, "demo") == ("zh", "en")
            self.readers = {s: [partial(_demo, s, into_english)] for s in ("train", "dev", "test")}
        elif groups := aligned_files(data.files()):
            names = sorted({name for group in groups.values() for name in group})
            whole = [n for n in names if any(n in g and len(g) > 1 for g in groups.values())]
            source, target = choose_sides(whole, direction, data.name)
            partners = {}
            for group in groups.values():
                if source in group and target in group:
                    partners[group[source]] = group[target]
                elif alone := group.get(source) or group.get(target):
                    raise InputError(f"{alone} has no matching file in the other language.")
            for split, files in by_split(partners).items():
                self.readers[split] = [
                    partial(read_aligned, data, f, partners[f], note) for f in files
                ]
        else:
            files = data.files(*SUFFIXES)
            splits = {"train": files} if files == [data.path()] else by_split(files)
            for split, files in splits.items():
                self.readers[split] = [
                    partial(read_columns, data, f, direction, note) for f in files
                ]

    def read(self, split: str) -> list[Pair]:
        return [pair for reader in self.readers[split] for pair in reader()]

    def for_training(self) -> tuple[list[Pair], list[Pair]]:
        """(train, dev). Test files are never opened here."""
        if "train" not in self.readers:
            raise InputError(f"{self.data.spec} has no training file: only dev or test ones.")
        if "dev" in self.readers:
            return self.read("train"), self.read("dev")
        train, dev, test = self._divide()
        if not dev:
            self.note("Too few sentences to hold any out: dev scores are on the training pairs.")
        else:
            testing = f" and {len(test):,} as test" * bool(test)
            self.note(f"No dev file: {len(dev):,} pairs are held out as dev{testing}.")
        return train, dev or train

    def for_scoring(self, trained_on: bool) -> tuple[list[Pair], str]:
        """The pairs for `eval` and what they are: never ones it learnt from, unless it says so."""
        for split in ("test", "dev"):
            if split in self.readers:
                return self.read(split), f"{split} split"
        if not trained_on:
            return self.read("train"), "every pair"
        train, dev, test = self._divide()
        if test:
            return test, "held-out test pairs"
        return (dev, "held-out dev pairs") if dev else (train, "the training pairs")

    def _divide(self) -> tuple[list[Pair], list[Pair], list[Pair]]:
        """By the source sentence, so that its other translations cannot give the answer away."""
        train, held = hold_out(self.read("train"), key=lambda pair: pair.source.casefold())
        if "test" in self.readers:
            return train, held, []
        return train, *hold_out(held, key=lambda pair: pair.source.casefold()[::-1], share=0.5)


def _demo(split: str, into_english: bool) -> list[Pair]:
    texts = ((each.chinese_text, each.english_text) for each in demo_split(split, DEMO_PAIRS))
    return [Pair(zh, en) if into_english else Pair(en, zh) for zh, en in texts]
