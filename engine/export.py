"""Taking a run away: its curves as a table, or its weights as a small model folder."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.runs.data import copy_record
from nlplab.engine.runs.events import DevPoint, History, dev_name
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run, State, Status


def export_run(model: Model, target: Destination, kind: str) -> None:
    writers: dict[str, Callable[[Model, Path], None]]
    writers = {"csv": write_csv, "json": write_json, "model": write_model}
    extra = find_lab(model.run.config().lab).exports
    if kind not in writers and kind not in extra:
        formats = ", ".join([*writers, "html", *extra])
        raise InputError(f"--format for this run is one of {formats}, not {quoted(kind)}.")
    write = writers[kind] if kind in writers else entry(extra[kind])
    with target.draft() as draft:
        write(model, draft)


def metric_rows(history: History) -> Iterator[dict[str, float]]:
    """One row a step; the steps with a checkpoint have dev scores too."""
    dev = {point.step: _dev_cells(point) for point in history.dev}
    for step in range(history.steps + 1):
        row = {"step": step, "seconds": round(history.seconds[step - 1], 3) if step else 0.0}
        row |= {f"train_{k}": v[step - 1] for k, v in history.train.items() if 0 < step <= len(v)}
        yield row | dev.get(step, {})


def _dev_cells(point: DevPoint) -> dict[str, float]:
    cells = {dev_name(name): score for name, score in point.scores.items()}
    return cells | ({"dev_sample_size": point.sample.size} if point.sample else {})


def write_csv(model: Model, target: Path) -> None:
    # Every cell is a number, and every heading starts with a word of ours: none is a formula.
    target.write_bytes(csv_text(list(metric_rows(History(model.run.events_path)))).encode())


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    table = io.StringIO()
    writer = csv.DictWriter(table, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _as_text(cell) for key, cell in row.items()} for row in rows)
    return table.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell


def write_json(model: Model, target: Path) -> None:
    rows = [
        {name: value if math.isfinite(value) else None for name, value in row.items()}
        for row in metric_rows(History(model.run.events_path))
    ]
    target.write_bytes(json.dumps(rows).encode())


def write_model(model: Model, target: Path) -> None:
    """A run folder with the curves and one checkpoint, in float16. The starters are such."""
    checkpoint, history = model.load(), History(model.run.events_path)
    copy = Run(target)
    (target / "checkpoints").mkdir(parents=True)
    checkpoint.halved().write(copy.checkpoint_path(model.step))
    history.write(copy.events_path, up_to=model.step)
    copy_record(model.run, copy)
    dev, speed = history.dev_at(model.step), model.run.status().speed
    status = Status(State.FINISHED, model.step, checkpoint.seconds, progress=1, speed=speed)
    copy.write_status(replace(status, scores=dev.scores, sample=dev.sample))
    replace(model.run.config(), device="auto").write(copy.config_path)
