"""Tables of numbers with a column of classes."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.csv_rows import SAMPLE
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.labels import label_key
from nlplab.engine.data.reader import UnlabelledError
from nlplab.engine.data.tables import NUMBER, ROW_NUMBERS, Table, by_option, plain, read_table
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import check_size
from nlplab.engine.labs.images.examples import Inputs
from nlplab.engine.messages import _

LABELS = ("label", "labels", "class", "target", "category", "species", "标签", "类别")
MAX_TABLE_BYTES = 256 << 20
BLANK = {"", "?"}
ID = re.compile(r"(?i:(^|[\s_-])(id|idx|index))$|[a-z]I[dD]$|^(编号|序号)$")
CHOOSE = by_option("--label")


class Known(NamedTuple):
    """What the training data has shown, by which another table is understood."""

    inputs: int = 0
    columns: Sequence[str] = ()  # the inputs' names
    label: str = ""  # the column of classes, by name or else by number
    names: Sequence[str] = ()


def decode_table(file: DataFile, label: str, known: Known) -> Checkpoint:
    """`inputs` (rows, columns), and in `meta` the labels, the columns' names and the guesses."""
    check_size(file.size, file, MAX_TABLE_BYTES)
    check_size(len(text := file.text()), file, MAX_TABLE_BYTES)
    table = read_table(text, file, [*LABELS, label])
    names = [name or str(n) for n, name in enumerate(table.names or [""] * table.width, 1)]
    if _has_only_inputs(table, label, known):
        raise UnlabelledError(_("{file} has no column of classes.", file=file))
    if not label and names == known.names:
        label = known.label
    target, notes = _label_column(table, label), list(table.notes)
    labels = table.cells(target)
    if set(labels) <= BLANK:
        raise UnlabelledError(_("{file} has nothing in its column of classes.", file=file))
    if "" in labels:
        raise table.error(labels.index(""), _("this row has no class."))
    inputs, columns = _inputs(table, target, known, notes)
    meta = {"labels": labels, "columns": columns, "notes": notes, "splits": table.splits()}
    return Checkpoint({"inputs": inputs}, meta | {"label": names[target], "names": names})


def in_order(inputs: Inputs, names: list[str], wanted: list[str], source: object) -> Inputs:
    """With the columns that another table has: by name, or by place if either has no names."""
    have, want = [plain(name) for name in names], [plain(name) for name in wanted]
    named = any(have) and any(want)
    if len(have) != len(want) or (named and sorted(have) != sorted(want)):
        lacking = [name for name in wanted if plain(name) not in have] if named else []
        if lacking:
            message = _("{source} has no column {name}; the training data has {wanted}.")
            raise InputError(
                message.format(source=source, name=quoted(lacking[0]), wanted=len(want))
            )
        message = _("{source} has {count} columns of inputs; the training data has {wanted}.")
        raise InputError(message.format(source=source, count=len(have), wanted=len(want)))
    return inputs[:, [have.index(name) for name in want]] if named and have != want else inputs


def as_images(rows: Inputs, least_white: int) -> Inputs:
    """Rows of 64, 784, ... bytes are square grey images, as in MNIST's CSV form. Others stay."""
    side = math.isqrt(rows.shape[1])
    if side < 8 or side**2 != rows.shape[1]:
        return rows
    if (rows != rows.round().clip(0, 255)).any() or rows.max() < least_white:
        return rows
    return rows.astype(np.uint8).reshape(-1, 1, side, side)


def are_scores(labels: Iterable[str]) -> bool:
    """Whether these labels measure something, as ratings and prices do, and name no classes."""
    counts = Counter(map(label_key, labels))
    numbers = [float(key.replace(",", ".")) for key in counts if NUMBER.fullmatch(key)]
    if len(numbers) <= max(2, len(counts) / 2):
        return False
    if not all(number.is_integer() for number in numbers):
        return True
    numbered = min(numbers) in (0, 1) and max(numbers) <= len(numbers)
    seen_once = sum(count == 1 for count in counts.values())
    if 2 * seen_once > counts.total() > 10:
        return True
    return not numbered and len(numbers) > 10 and 10 * seen_once >= len(numbers)


def _has_only_inputs(table: Table, label: str, known: Known) -> bool:
    """As a competition's test file has."""
    filled = [i for i in range(table.width) if any(row[i] not in BLANK for row in table.rows)]
    names = [plain(table.names[i]) for i in filled] if table.names else []
    if not {*LABELS, plain(label or known.label)}.isdisjoint(filter(None, names)):
        return False
    if names and set(names) <= set(map(plain, known.names)):
        return True
    numbered = bool(names) and names[0] in ROW_NUMBERS and label != "1"
    return 0 < len(filled) - numbered == known.inputs


def _label_column(table: Table, chosen: str) -> int:
    if (found := table.find("--label", LABELS, chosen)) is not None:
        return found

    def holds_classes(column: int) -> bool:
        keys = set(map(label_key, table.cells(column)))
        fractions = any(NUMBER.fullmatch(key) and not key.lstrip("+-").isdecimal() for key in keys)
        return not fractions and 2 <= len(keys) <= max(10, math.sqrt(len(table.rows)))

    def is_worded(column: int) -> bool:
        cells = table.cells(column)[:SAMPLE]
        return 2 * sum(bool(cell) and not NUMBER.fullmatch(cell) for cell in cells) > len(cells)

    splits = table.split_column()
    columns = [i for i in range(table.width) if not _names_rows(table, i) and i != splits]
    worded = list(filter(is_worded, columns))
    if len(worded) > 1:  # names and remarks seldom repeat
        worded = [i for i in worded if 2 * len(set(table.cells(i))) <= len(table.rows)] or worded
    # It is last by custom, but first in wide tables of pixels, where the last could pass for it.
    last = table.width - (2 if splits == table.width - 1 else 1)
    ends = [i for i in (last, 0) if i in columns and holds_classes(i)]
    ends = ends[: 1 if table.width < 64 else 2]
    if len(candidates := worded or ends) != 1:
        raise table.ask(_("cannot tell which column holds the classes"), CHOOSE)
    return candidates[0]


def _names_rows(table: Table, column: int) -> bool:
    """`id`, or `PassengerId` if no two rows share one: it can give the classes away."""
    if not table.names:
        return False
    name = table.names[column]
    if column == 0 and plain(name) in ROW_NUMBERS:
        return True
    return bool(ID.search(name)) and len(set(table.cells(column))) == len(table.rows)


def _inputs(table: Table, target: int, known: Known, notes: list[str]) -> tuple[Inputs, list[str]]:
    names = table.names or [""] * table.width
    used = [column for column in range(table.width) if column != target]
    learnt = set(filter(None, known.columns))
    for column in [i for i in used if _names_rows(table, i) and names[i] not in learnt]:
        notes.append(
            _("Left out column {name}, which only names the rows.", name=quoted(names[column]))
        )
        used.remove(column)
    for column in [i for i in used if not any(NUMBER.fullmatch(row[i]) for row in table.rows)]:
        name = quoted(names[column]) if table.names else column + 1
        notes.append(_("Left out column {name}, which holds no numbers.", name=name))
        used.remove(column)
    if not used:
        raise table.ask(_("there is no column of numbers beside the classes"), CHOOSE)
    inputs = np.empty((len(table.rows), len(used)))
    for place, column in enumerate(used):
        inputs[:, place] = table.numbers(column)
    if len(huge := np.argwhere(abs(inputs) > 1e15)):
        raise table.error(int(huge[0, 0]), _("a number here is beyond the limit of 1e15."))
    return inputs.astype(np.float32), [names[column] for column in used]
