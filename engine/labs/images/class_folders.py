"""Which split and class a picture belongs to, going by the folders that it is in."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.labels import label_key
from nlplab.engine.data.sources import split_hinted, split_of
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import N_, Phrase, _

Folders = tuple[str, ...]
Tree = dict[DataFile, Folders]  # each picture's folders, the outermost first


@dataclass(frozen=True)
class Placement:
    """What the files' names and places say about them."""

    splits: dict[DataFile, str] = field(default_factory=dict)
    classes: dict[DataFile, str] = field(default_factory=dict)
    label_files: dict[DataFile, DataFile | None] = field(default_factory=dict)  # CIFAR-10, IDX
    left_out: dict[DataFile, str] = field(default_factory=dict)  # with the reason

    def add(self, tree: Tree, split: str) -> None:
        for file, folders in tree.items():
            if folders:
                self.splits[file], self.classes[file] = split, folders[0]
            else:
                self.left_out[file] = N_("in no class's folder")

    def leave_out(self, tree: Tree, why: str) -> None:
        self.left_out.update(dict.fromkeys(tree, why))


def place_pictures(pictures: list[DataFile], level: str, source: object) -> Placement:
    """CLASS/, SPLIT/CLASS/ or CLASS/SPLIT/, inside any folders that only wrap them.

    `level` is 1 or 2, for when either of two levels of folders could be the classes.
    """
    tree = _unwrapped({file: file.path.parts[:-1] for file in pictures})
    if all(len(folders) == 2 and _split(folders[1]) for folders in tree.values()):
        tree = {file: folders[::-1] for file, folders in tree.items()}
    named: dict[Folders, Tree] = defaultdict(dict)  # by the way down to a split's folder
    unnamed: Tree = {}
    for file, folders in tree.items():
        if depth := next((n for n, name in enumerate(folders, 1) if _split(name)), 0):
            named[folders[:depth]][file] = folders[depth:]
        else:
            unnamed[file] = folders
    # `train` is a class beside `car`, and a split only if there are classes in it.
    outside = set(_tops(_unwrapped(unnamed)))
    insides = (_tops(_unwrapped(inside)) for inside in named.values())
    if any(len(classes) > 1 or outside.intersection(classes) for classes in insides):
        return _by_split(named, unnamed, level, source)
    tops = _tops(tree)
    if not tops or 2 * sum(map(bool, map(_split, tops))) > max(2, len(tops)):
        message = _(
            "{source} does not say what its images show. Put each class's images in a folder of "
            "its own: train/cat/1.jpg, or cat/1.jpg."
        )
        raise InputError(message.format(source=source))
    placement = Placement()
    placement.add(_at_level(tree, level, source), "train")
    return placement


def _by_split(named: dict[Folders, Tree], unnamed: Tree, level: str, source: object) -> Placement:
    placement, trees = Placement(), defaultdict[str, list[Tree]](list)
    for way, tree in named.items():
        split = _split(way[-1])
        top = min((other for other in named if _split(other[-1]) == split), key=len)
        if len(way) > len(top):  # an archive often holds itself again, one folder down
            placement.leave_out(
                tree, Phrase("a second {split} folder, below {top}", split=split, top="/".join(top))
            )
        else:
            trees[split].append(tree)
    if "train" in trees:
        placement.leave_out(unnamed, N_("in no folder that is named for train, dev or test"))
    else:
        trees["train"].append(unnamed)
    for tree in trees.pop("train"):
        placement.add(_at_level(_unwrapped(tree), level, source), "train")
    known = set(map(label_key, placement.classes.values()))
    for split, each in trees.items():
        for whole in each:
            tree = _at_level(_unwrapped(whole, known), level or "1", source)
            if known and known.isdisjoint(map(label_key, _tops(tree))):
                placement.leave_out(tree, N_("unlabelled: in no folder of a training class"))
            else:
                placement.add(tree, split)
    return placement


def _unwrapped(tree: Tree, classes: Collection[str] = ()) -> Tree:
    """Without the folders that stand alone around the others, as in seg_train/seg_train/."""
    while len(tops := _tops(tree)) == 1 and max(map(len, tree.values())) > 1:
        if label_key(tops[0]) in classes:
            break
        tree = {file: folders[1:] for file, folders in tree.items()}
    return tree


def _at_level(tree: Tree, level: str, source: object) -> Tree:
    """In cat/indoors, cat/outdoors, dog/indoors and dog/outdoors, only the user knows."""
    if level not in ("", "1", "2"):
        raise InputError(
            _("For folders of images, --label is 1 or 2, not {level}.", level=quoted(level))
        )
    if level == "2":
        return {file: folders[1:] for file, folders in tree.items()}
    outer, ways = _tops(tree), {folders[:2] for folders in tree.values() if folders}
    inner = sorted({way[-1] for way in ways})
    all_alike = {(top, name) for top in outer for name in inner} == ways
    if not level and all_alike and len(outer) > 1 and len(inner) > 1:
        one, two = (quoted(", ".join(names)) for names in (outer, inner))
        message = _(
            "{source}: the classes could be the folders {outer} (--label 1), or {inner} inside "
            "each of them (--label 2). If the outer ones are splits, name them train and test."
        )
        raise InputError(message.format(source=source, outer=one, inner=two))
    return tree


def _tops(tree: Tree) -> list[str]:
    return sorted({folders[0] for folders in tree.values() if folders})


@lru_cache(maxsize=4096)
def _split(folder: str) -> str:
    return split_of(folder) or split_hinted(folder) or ""
