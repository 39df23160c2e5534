"""Taking a run away: its curves as a table, or its weights as a small model folder."""

import csv
import io
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.messages import _, join_list
from nlplab.engine.runs.data import copy_record
from nlplab.engine.runs.events import DevPoint, History, dev_name
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run, State, Status

TABLES = ("csv", "json")


def export_run(model: Model, target: Destination, kind: str) -> None:
    if kind in TABLES:
        export_curves(model.run, target, kind)
        return
    extra = find_lab(model.run.config().lab).exports
    if kind != "model" and kind not in extra:
        formats = join_list([*TABLES, "model", "html", "png", "pdf", *extra])
        message = _("--format for this run is one of {formats}, not {kind}.")
        raise InputError(message.format(formats=formats, kind=quoted(kind)))
    write = write_model if kind == "model" else entry(extra[kind])
    with target.draft() as draft:
        write(model, draft)


def export_curves(run: Run, target: Destination, kind: str) -> None:
    history = History(run.events_path)
    rows = logged_rows(history) if run.config().tracked else list(metric_rows(history))
    with target.draft() as draft:
        # Every cell is a number, and every heading starts with a word of ours: none is a formula.
        text = csv_text(rows) if kind == "csv" else _json_text(rows)
        draft.write_bytes(text.encode(errors="backslashreplace"))


def logged_rows(history: History) -> list[dict[str, float]]:
    """A row for each step that has a number, and more where a name was logged again in one."""
    rows: dict[tuple[int, int], dict[str, float]] = {}

    def row(step: int, repeat: int, seconds: float) -> dict[str, float]:
        return rows.setdefault((step, repeat), {"step": step, "seconds": seconds})

    for name, places in history.places.items():
        seen: Counter[float] = Counter()
        for step, seconds, value in zip(*places, history.train[name], strict=True):
            row(int(step), seen[step], seconds)[f"train_{name}"] = value
            seen[step] += 1
    for point in history.dev:
        row(point.step, 0, point.seconds).update(_dev_cells(point))
    return [rows[key] for key in sorted(rows)]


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


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    table = io.StringIO()
    writer = csv.DictWriter(table, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _as_text(cell) for key, cell in row.items()} for row in rows)
    return table.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell


def _json_text(rows: Sequence[Mapping[str, float]]) -> str:
    return json.dumps([{k: v if math.isfinite(v) else None for k, v in r.items()} for r in rows])


def write_model(model: Model, target: Path) -> None:
    """A run folder with the curves and one checkpoint, in float16. The starters are such."""
    whole = find_lab(model.lab).whole
    checkpoint = entry(whole)(model) if whole else model.load()
    history = History(model.run.events_path)
    copy = Run(target)
    (target / "checkpoints").mkdir(parents=True)
    checkpoint.halved().write(copy.checkpoint_path(model.step))
    history.write(copy.events_path, up_to=model.step)
    copy_record(model.run, copy)
    dev, speed = history.dev_at(model.step), model.run.status().speed
    status = Status(State.FINISHED, model.step, checkpoint.seconds, progress=1, speed=speed)
    copy.write_status(replace(status, scores=dev.scores, sample=dev.sample))
    replace(model.run.config(), device="auto").write(copy.config_path)
