"""Tables of numbers with a column of classes."""

import math
from collections import defaultdict

import numpy as np

from nlplab.engine.data.tables import NUMBER, ROW_NUMBERS, Table, by_option, plain, read_table
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import decode
from nlplab.engine.labs.images.bundle import Member
from nlplab.engine.labs.images.examples import Examples, Inputs, Labelled
from nlplab.engine.labs.images.formats import split_named

LABELS = ("label", "labels", "class", "target", "category", "species", "标签", "类别")
MAX_TABLE_BYTES = 256 << 20


def read_tables(members: list[Member], encoding: str, label: str) -> Labelled:
    spellings: dict[str, str] = {}  # each class, as it was first written
    parts: dict[str, list[tuple[Inputs, list[str]]]] = defaultdict(list)
    notes: list[str] = []
    columns: list[str] | None = None
    for member in members:
        if len(data := member.read()) > MAX_TABLE_BYTES:
            raise InputError(
                f"{member.where} is over a table's limit of {MAX_TABLE_BYTES >> 20} MB."
            )
        table = read_table(decode(data, member.where, encoding), member.where, [*LABELS, label])
        notes += table.notes
        target = _label_column(table, label, notes)
        inputs, names = _inputs(table, target, notes)
        columns = columns or names
        keys = [class_key(cell) for cell in table.cells(target)]
        if "" in keys:
            raise table.error(keys.index(""), "this row has no class.")
        for key, cell in zip(keys, table.cells(target), strict=True):
            spellings.setdefault(key, cell)
        parts[split_named(member)].append((in_order(inputs, names, columns, member.where), keys))
    order = sorted(spellings, key=lambda key: (len(key) * key.isdecimal(), key))
    number = {key: index for index, key in enumerate(order)}
    splits = {
        split: Examples.joined(
            [Examples(x, np.array([number[k] for k in keys])) for x, keys in each]
        )
        for split, each in parts.items()
    }
    return _as_images(Labelled(splits, [spellings[key] for key in order], columns or [], notes))


def in_order(inputs: Inputs, names: list[str], wanted: list[str], source: object) -> Inputs:
    """With the columns that another table has: by name, or by place if either has no names."""
    have, want = [plain(name) for name in names], [plain(name) for name in wanted]
    named = any(have) and any(want)
    if len(have) != len(want) or (named and sorted(have) != sorted(want)):
        lacking = [name for name in wanted if plain(name) not in have] if named else []
        cause = f"no column {quoted(lacking[0])}" if lacking else f"{len(have)} columns of inputs"
        raise InputError(f"{source} has {cause}; the training data has {len(want)}.")
    return inputs[:, [have.index(name) for name in want]] if named and have != want else inputs


def class_key(cell: str) -> str:
    """`Cat` and `cat` are one class, and so are 1 and 1.0."""
    whole, _, fraction = cell.replace(",", ".").partition(".")
    if NUMBER.fullmatch(cell) and whole and not fraction.strip("0"):
        return whole.removeprefix("+")
    return cell.casefold()


def _label_column(table: Table, chosen: str, notes: list[str]) -> int:
    if (found := table.find("--label", LABELS, chosen)) is not None:
        return found

    def holds_classes(column: int) -> bool:
        keys = {class_key(cell) for cell in table.cells(column)}
        fractions = any(NUMBER.fullmatch(key) and not key.lstrip("-").isdecimal() for key in keys)
        return not fractions and 2 <= len(keys) <= max(10, math.sqrt(len(table.rows)))

    worded = [i for i, cell in enumerate(table.rows[0]) if cell and not NUMBER.fullmatch(cell)]
    # It is last by custom, but first in wide tables of pixels, where the last could pass for it.
    ends = [i for i in (table.width - 1, 0) if holds_classes(i)][: 1 if table.width < 64 else 2]
    if len(candidates := worded or ends) != 1:
        raise table.ask("cannot tell which column holds the classes", by_option("--label"))
    name = quoted(table.names[candidates[0]]) if table.names else candidates[0] + 1
    notes.append(f"Took column {name} for the classes; --label chooses another.")
    return candidates[0]


def _inputs(table: Table, target: int, notes: list[str]) -> tuple[Inputs, list[str]]:
    names = table.names or [""] * table.width
    used = [column for column in range(table.width) if column != target]
    # A sorted file's row numbers would give its classes away.
    if table.names and len(used) > 1 and plain(names[used[0]]) in ROW_NUMBERS:
        notes.append(f"Left out column {quoted(names[used.pop(0)])}, which only names the rows.")
    for column in [i for i in used if not any(NUMBER.fullmatch(row[i]) for row in table.rows)]:
        name = quoted(names[column]) if table.names else column + 1
        notes.append(f"Left out column {name}, which holds no numbers.")
        used.remove(column)
    if not used:
        raise table.ask("there is no column of numbers beside the classes", by_option("--label"))
    inputs = np.empty((len(table.rows), len(used)))
    for place, column in enumerate(used):
        inputs[:, place] = table.numbers(column)
    if len(huge := np.argwhere(abs(inputs) > 1e15)):
        raise table.error(int(huge[0, 0]), "a number here is beyond the limit of 1e15.")
    return inputs.astype(np.float32), [names[column] for column in used]


def _as_images(data: Labelled) -> Labelled:
    """Rows of 64, 784, ... bytes are square grey images, as in MNIST's CSV form."""
    side = math.isqrt(len(data.columns))
    rows = [examples.inputs for examples in data.splits.values()]
    if side < 8 or side**2 != len(data.columns):
        return data
    if any((x != x.round().clip(0, 255)).any() for x in rows) or max(map(np.max, rows)) < 15:
        return data
    splits = {
        split: Examples(each.inputs.astype(np.uint8).reshape(-1, 1, side, side), each.labels)
        for split, each in data.splits.items()
    }
    return Labelled(
        splits, data.classes, notes=[*data.notes, f"Took the rows for {side}×{side} images."]
    )
