"""Which trees of a treebank are for training, for dev scores and for `eval`."""

from collections.abc import Callable
from pathlib import Path

from nlplab.engine.data.demo import demo_treebank
from nlplab.engine.data.sources import Source, by_split, hold_out
from nlplab.engine.data.treebank import Tree, read_conllu
from nlplab.engine.errors import InputError

SUFFIXES = (".conllu", ".conll")


def training_trees(source: Source, note: Callable[[str], None]) -> tuple[list[Tree], list[Tree]]:
    """(train, dev). Test files are never opened here."""
    if source.synthetic:
        return demo_treebank("train"), demo_treebank("dev")
    train_files, dev_files = _training_files(source)
    if source.path() not in train_files and "train" not in by_split(train_files):
        note(f"{source.name} has no train file, so its dev file is the training data.")
    train = _read(source, train_files)
    if dev_files:
        return train, _read(source, dev_files)
    train, dev = _hold_out(train)
    if dev:
        note(
            f"No dev file: {len(dev):,} of {len(train) + len(dev):,} sentences are held out as dev."
        )
    else:
        note("Too few sentences to hold any out: dev scores are on the training sentences.")
    return train, dev or train


def dev_trees(source: Source) -> list[Tree]:
    if source.synthetic:
        return demo_treebank("dev")
    dev_files = _training_files(source)[1]
    return _read(source, dev_files) if dev_files else training_trees(source, lambda _: None)[1]


def scoring_trees(source: Source, trained_on: bool) -> tuple[list[Tree], str]:
    """The trees for `eval` and what they are: never ones the model learnt from, unless it says."""
    if source.synthetic:
        return demo_treebank("test"), "test split"
    files = source.files(*SUFFIXES)
    splits = by_split(files)
    if files != [source.path()] and "test" in splits:
        return _read(source, splits["test"]), "test split"
    if "dev" in splits and "train" in splits:
        return _read(source, splits["dev"]), "dev split"
    trees = _read(source, files)
    if not trained_on:
        return trees, "every sentence"
    held_out = _hold_out(trees)[1]
    return (held_out, "held-out sentences") if held_out else (trees, "the training sentences")


def _training_files(source: Source) -> tuple[list[Path], list[Path]]:
    files = source.files(*SUFFIXES)
    if files == [source.path()]:
        return files, []
    splits = by_split(files)
    if "train" in splits:
        return splits["train"], splits.get("dev", [])
    if "dev" in splits:
        return splits["dev"], []
    raise InputError(f"{source.spec} holds only test files. To train on one, name the file itself.")


def _hold_out(trees: list[Tree]) -> tuple[list[Tree], list[Tree]]:
    return hold_out(trees, key=lambda tree: " ".join(tree.words))


def _read(source: Source, files: list[Path]) -> list[Tree]:
    return [sentence.tree for file in files for sentence in read_conllu(source.read(file), file)]
