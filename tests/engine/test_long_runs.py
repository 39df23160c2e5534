"""Events are read in blocks and in bulk. A reading of one line at a time is the oracle."""

import json
import math
from contextlib import suppress
from random import Random

import pytest

from nlplab.engine.runs import events
from nlplab.engine.runs.events import EventWriter, History


def write_messy_run(path, chance):
    writer, step = EventWriter(path), 0
    for line in range(600):
        count = chance.choice([1, 1, 4]) if line > 200 else 1
        step += count
        names = ["loss", "gradient]"] if line % 150 > 100 else ["loss"]
        numbers = [0.5, 2, 1e-7, -3.25, math.inf]
        values = {name: chance.choices(numbers, k=count) for name in names}
        writer.write("steps", step=step, seconds=line / 4, values=values)
        if (luck := chance.random()) < 0.02:
            writer.file.write(b'{"kind":"steps","step":7,"seconds":1,"values":{"loss":[9\n')
        elif luck < 0.03:
            writer.write("start", step=(step := max(0, step - 3)))
        elif luck < 0.05:
            writer.write("note", text='{"kind":"steps"}')
    writer.file.close()


def line_by_line(path):
    curves, seconds = {}, []
    for line in path.read_text().splitlines():
        with suppress(ValueError):
            event = json.loads(line)
            if event["kind"] == "start":
                for curve in (seconds, *curves.values()):
                    del curve[event["step"] :]
            elif event["kind"] == "steps":
                before, count = seconds[-1] if seconds else 0, len(event["values"]["loss"])
                pace = (event["seconds"] - before) / count
                seconds += [before + pace * (i + 1) for i in range(count)]
                for name, values in event["values"].items():
                    curves.setdefault(name, []).extend(values)
    return curves, seconds


@pytest.mark.parametrize("block", [50, 3000, 1 << 20])
@pytest.mark.parametrize("seed", range(3))
def test_any_size_of_block_gives_the_same_curves(tmp_path, monkeypatch, block, seed):
    monkeypatch.setattr(events, "BLOCK", block)
    write_messy_run(path := tmp_path / "events.jsonl", Random(seed))
    history, (curves, seconds) = History(path), line_by_line(path)
    assert {name: list(curve) for name, curve in history.train.items()} == curves
    assert list(history.seconds) == pytest.approx(seconds)


def test_a_gradual_reading_is_behind_until_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(events, "BLOCK", 3000)
    write_messy_run(path := tmp_path / "events.jsonl", Random(0))
    gradual, whole = History(path, gradually=True), History(path)
    assert gradual.behind and gradual.steps < whole.steps
    while gradual.behind:
        gradual.refresh()
    assert gradual.train == whole.train
