"""How the intake reads labelled images and tables, and how those become arrays."""

import math
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from hashlib import sha256
from typing import Any

import numpy as np

from nlplab.engine.data.cache import cached
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.intake import Splits
from nlplab.engine.data.labels import label_key
from nlplab.engine.data.reader import Reader
from nlplab.engine.data.sources import hold_out
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs.images import formats
from nlplab.engine.labs.images.choosing import choose_files
from nlplab.engine.labs.images.class_folders import Placement
from nlplab.engine.labs.images.demo import demo_data
from nlplab.engine.labs.images.examples import Example, Examples, Form, Inputs, Labelled
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.table import Known, are_scores, as_images, decode_table, in_order
from nlplab.engine.messages import N_, _

HELD_OUT = 1000  # at most, for dev and for test
MAX_CLASSES = 1000
SHOWN = 6  # of an example's numbers, in a report


class ImageReader(Reader[Example]):
    """Given the `form` of a model's examples, it fits whatever it reads to that."""

    task = N_("classification")
    headings = ("first numbers", "class")
    suffixes = (".png", ".jpg", ".csv", ".tsv", "CIFAR-10", "IDX")  # `choose_files` knows more
    any_depth = True

    def __init__(self, settings: ImageSettings, form: Form | None = None) -> None:
        super().__init__(settings)
        self.form, self.has_model = form, form is not None
        self.placement = Placement()
        self.listed_classes: list[str] = []  # where the format numbers them
        self.pictures: dict[DataFile, Inputs] = {}  # decoded, a split at a time
        self.first_table: Known | None = None

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        level = self.settings.label
        if self.has_model and level != "2":  # its classes were settled when it was trained
            level = "1"
        chosen, self.placement = choose_files(files, level, self.source.spec)
        self.placed, self.any_depth = self.placement.splits, bool(self.placement.splits)
        self.left_out |= self.placement.left_out
        for file, partner in self.placement.label_files.items():
            if partner:
                self.companions.setdefault(partner, file)
        return chosen

    def read(self, file: DataFile) -> list[Example]:
        if file in self.placement.classes:
            return self._read_picture(file)
        if file in self.placement.label_files:
            return self._read_numbered(file, self.placement.label_files[file])
        return self._read_table(file)

    def demo(self, split: str) -> list[Example]:
        data = demo_data(self.settings.demo)
        if split not in data.splits:
            return []
        self.listed_classes, examples = data.classes, data.splits[split]
        labels = [data.classes[label] for label in examples.labels]
        return list(map(Example, self._fitted(examples.inputs, "demo", data.form.columns), labels))

    def key(self, example: Example) -> str:
        return sha256(example.inputs.tobytes()).hexdigest()[:20]

    def first_key(self, example: Example) -> str:
        return str(zlib.crc32(example.inputs.tobytes()))

    def matches_first_release(self, train: list[Example], meta: Mapping[str, Any]) -> bool:
        arrays = Examples.of(train, meta["classes"])
        checksum = zlib.crc32(arrays.inputs.ravel().data, zlib.crc32(arrays.labels.tobytes()))
        return bool(checksum == meta["fingerprint"])

    def content(self, example: Example) -> tuple[str, str]:
        numbers = " ".join(map(str, example.inputs.flat[:SHOWN]))
        return f"{numbers} …" if example.inputs.size > SHOWN else numbers, example.label

    def labels(self, example: Example) -> Sequence[str]:
        return [example.label]

    def divide(
        self, examples: list[Example], given: Collection[str], key: Callable[[Example], str]
    ) -> dict[str, list[Example]]:
        """A test file may turn out to have no labels. It still means that none is held out."""
        splits = {}
        for split in ("test", "dev"):
            if split not in given:
                examples, splits[split] = hold_out(examples, key, most=HELD_OUT)
        return splits | {"train": examples}

    def review(self, train: list[Example]) -> None:
        if self.has_model:
            return
        labels, name = [example.label for example in train], self.source.spec
        if self.first_table and are_scores(labels):
            some = quoted(", ".join(list(dict.fromkeys(labels))[:5]))
            message = _(
                "{name}: column {column} holds scores ({some}), and this network learns classes. "
                "Group them under names, or choose another with --label."
            )
            raise InputError(
                message.format(name=name, column=quoted(self.first_table.label), some=some)
            )
        count = len(self.listed_classes or set(map(label_key, labels)))
        if not 2 <= count <= MAX_CLASSES:
            message = _("{name} has {count:,} class(es), and the network needs 2 to {limit:,}.")
            raise InputError(message.format(name=name, count=count, limit=MAX_CLASSES))
        if self.pictures and all(np.array_equal(e.inputs, train[0].inputs) for e in train):
            raise InputError(
                _("As 8-bit squares, the images of {name} are all the same.", name=name)
            )

    def arrays(self, splits: Splits[Example], classes: list[str] | None = None) -> Labelled:
        """Numbered by a model's `classes`, if there is a model."""
        assert self.form
        classes = classes or self.listed_classes or sorted(splits.report.classes, key=_class_order)
        examples = splits.examples | {"dev": splits.dev}
        arrays = {split: Examples.of(each, classes) for split, each in examples.items()}
        for split, each in arrays.items():
            each.require_known(examples[split], classes, self.source.spec)
        return Labelled(arrays, classes, self.form)

    def _read_picture(self, file: DataFile) -> list[Example]:
        if file not in self.pictures:
            self._decode_pictures(self.placed[file])
        if file in self.left_out:
            return []
        return [Example(self.pictures[file], self.placement.classes[file])]

    def _decode_pictures(self, split: str) -> None:
        from nlplab.engine.labs.images.pictures import DEEP, decode_pictures

        files = [file for file, each in self.placed.items() if each == split]
        side = self.form.shape[-1] if self.form and self.form.shape[1:] else self.settings.side
        whites = self.form.whites if self.form else {}
        decoded = cached(decode_pictures, files, side, whites)
        images, whites = decoded.weights["inputs"], decoded.meta["whites"]
        damaged = [files[index] for index in decoded.meta["damaged"]]
        if 2 * len(damaged) > len(files):
            raise InputError(
                _("{file} is damaged, too large or no image, as most here are.", file=damaged[0])
            )
        self.left_out |= dict.fromkeys(damaged, N_("damaged, too large or no image"))
        if self.form is None:
            images = images[:, :1] if (images == images[:, :1]).all() else images
            self.form = Form(list(images.shape[1:]), whites=whites)
        self.notes += [
            _("In {kind} images, {white:,} is white.", kind=DEEP[kind], white=whites[kind])
            for kind in decoded.meta["deep"]
        ]
        self.pictures |= zip(files, self._fitted(images, files[0]), strict=True)

    def _read_numbered(self, file: DataFile, partner: DataFile | None) -> list[Example]:
        decoded = cached(formats.decode, file, partner)
        classes = decoded.meta["classes"]
        self.listed_classes = max(self.listed_classes, classes, key=len)
        labels = [classes[label] for label in decoded.weights["labels"].tolist()]
        return list(map(Example, self._fitted(decoded.weights["inputs"], file), labels))

    def _read_table(self, file: DataFile) -> list[Example]:
        known = self.first_table or Known()
        if self.form:
            known = known._replace(inputs=math.prod(self.form.shape), columns=self.form.columns)
        decoded = cached(decode_table, file, self.settings.label, known)
        inputs, about = decoded.weights["inputs"], decoded.meta
        self.guess("label", about["label"], about["names"])
        self.notes += about["notes"]
        self.first_table = self.first_table or Known(label=about["label"], names=about["names"])
        if self.form is None or self.form.shape[1:]:
            inputs = as_images(inputs, least_white=0 if self.form else 15)
        examples = list(map(Example, self._fitted(inputs, file, about["columns"]), about["labels"]))
        self.mark(examples, about["splits"])
        return examples

    def _fitted(self, inputs: Inputs, source: object, columns: Sequence[str] = ()) -> Inputs:
        """The first that are read decide the form, unless a model has."""
        shape = list(inputs.shape[1:])
        self.form = self.form or Form(shape, [] if shape[1:] else list(columns))
        wanted = self.form.shape
        self.task, self.unit = self.form.task, N_("images") if wanted[1:] else N_("rows")
        if len(shape) == len(wanted) == 1:
            return in_order(inputs, list(columns), self.form.columns, source)
        if shape[1:] != wanted[1:]:
            have, want = ("×".join(map(str, each)) for each in (shape, wanted))
            message = _("{source} has inputs of size {have}, and the training data {want}.")
            raise InputError(message.format(source=source, have=have, want=want))
        if shape == wanted:
            return inputs
        grey = inputs.mean(1, np.float32, keepdims=True).round().astype(np.uint8)
        return np.repeat(grey, wanted[0], 1)


def _class_order(name: str) -> tuple[int, str]:
    """2 comes before 10."""
    key = label_key(name)
    return len(key) if key.isdecimal() else 0, key
