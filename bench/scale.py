"""Every feature through each interface, on a usual input and on one ten times as large.

python bench/scale.py [launch] [commands] [training] [runs] [python_names] [panes]

It needs NLPLAB_DATA and Linux. The sentences come from data that no setting was chosen on. A
tenfold data set is the real one repeated, with the copy's number added to each line of text.
"""

import asyncio
import gzip
import json
import shutil
import statistics
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from random import Random

from harness import main, nlplab, python, scratch, timed

from nlplab import api
from nlplab.engine.data.sources import Source
from nlplab.engine.machine import runs_folder
from nlplab.engine.runs.events import EventWriter
from nlplab.engine.runs.models import STARTERS

CHINESE = "我不知道他住在哪里。"


def data(name: str) -> Path:
    return Source(name).path()


def written(name: str, lines) -> Path:
    path = scratch() / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


@cache
def english() -> list[str]:
    lines = (data("tatoeba-fra-eng") / "fra.txt").read_text("utf-8").splitlines()
    sentences = sorted({line.split("\t")[0] for line in lines[70_000:]})
    return Random(0).sample(sentences, len(sentences))


@cache
def chinese() -> list[str]:
    rows = (data("ocnli") / "train.10k.json").read_text("utf-8").splitlines()
    return list(dict.fromkeys(json.loads(row)["sentence2"] for row in rows))


def masked(count: int) -> list[str]:
    return [line.replace(" ", " [MASK] ", 1) for line in english()[:count]]


def words(count: int) -> list[str]:
    return [match.word for match in api.neighbours("city", top=count)]


def maze(cells: int) -> list[str]:
    side, chance = round(cells**0.5), Random(0)
    rows = ["".join(chance.choices(".#", k=side)) for _ in range(side)]
    return ["S" + rows[0][1:], *rows[1:-1], rows[-1][:-1] + "G"]


@cache
def classifier() -> str:
    return nlplab("train", "finetune", "--steps", 20)["name"]


def peak_megabytes(pid: int) -> float:
    """Of a process or of its largest descendant, so far."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for each in lists for child in each.read_text().split()]
        return max([own, *map(peak_megabytes, children)])
    return 0


def command(*arguments: object) -> str:
    line = [sys.executable, "-m", "nlplab", *map(str, arguments)]
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.01)
    assert process.returncode == 0, line
    return f"{time.perf_counter() - started:.2f} s, {peak:,.0f} MB"


def row(label: str, usual: int, measure) -> None:
    print(f"| {label.format(usual)} | {measure(usual)} | {measure(10 * usual)} |", flush=True)


def launch() -> None:
    """From launch to the first result on a starter, beside `import torch`."""
    commands = {
        "parse": ("Dogs bark.",),
        "translate": (CHINESE,),
        "attend": (CHINESE,),
        "tokenize": (CHINESE,),
        "fill-mask": ("Dogs [MASK].",),
        "senses": ("bat", "A bat flew.", "He swung the bat."),
        "predict": ("A fine film.", "--model", classifier()),
        "neighbours": ("king",),
        "analogy": ("man", "king", "woman"),
        "weights": (),
    }
    sides = [("-c", "import torch"), *(("-m", "nlplab", k, *v) for k, v in commands.items())]
    rounds = [[timed(python, *side)[0] for side in sides] for _ in range(5)]
    torch, *ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"import torch {torch:.2f} s")
    for name, seconds in zip(commands, ours, strict=True):
        print(f"{name} {seconds:.2f} s, {seconds / torch:.2f}x")


def commands() -> None:
    def on_file(lines, *arguments):
        return lambda count: command(*arguments, written("input.txt", lines(count)))

    def first(lines):
        return lambda count: lines()[:count]

    row("`parse`, {:,} sentences", 2000, on_file(first(english), "parse", "--json", "--file"))
    row("`translate`, {:,} lines", 500, on_file(first(chinese), "translate", "--file"))
    row("`tokenize`, {:,} lines", 500, on_file(first(chinese), "tokenize", "--file"))
    row("`fill-mask`, {:,} lines", 500, on_file(masked, "fill-mask", "--json", "--file"))
    predict = "predict", "--model", classifier(), "--file"
    row("`predict`, {:,} lines", 2000, on_file(first(english), *predict))
    row("`neighbours`, {:,} words", 500, on_file(words, "neighbours", "--json", "--file"))
    row("`solve maze`, {:,} cells", 400_000, on_file(maze, "solve", "maze"))


def training() -> None:
    """From launch to the end of a run of 20 steps: reading, preparing, scoring and saving."""

    def repeated(folder: str, source: str, files: dict[str, str], mark):
        def make(times: int) -> Path:
            for name, original in files.items():
                path = data(source) / original
                raw = path.read_bytes()
                lines = (gzip.decompress(raw) if path.suffix == ".gz" else raw).decode().split("\n")
                copies = range(times if name.startswith("train") else 1)
                marked = (mark(line, n) if n else line for n in copies for line in lines[:-1])
                written(f"{folder}-{times}/{name}", marked)
            return scratch() / f"{folder}-{times}"

        return cache(make)

    def suffixed(line: str, copy: int) -> str:
        return line and f"{line} {copy}"

    ewt = {f"{split}.conllu": f"en_ewt-ud-{split}.conllu" for split in ("train", "dev")}
    pairs = {f"{s}.{side}": f"{s}.{side}.gz" for s in ("train", "val") for side in ("de", "en")}
    corpus = repeated("text", "wikitext-2", {n: n for n in ("train.txt", "valid.txt")}, suffixed)
    sst2 = {name: name for name in ("train.tsv", "dev.tsv")}
    jobs = {
        ("parser", "EWT"): repeated("trees", "ud-english-ewt", ewt, lambda line, _: line),
        ("translator", "Multi30k"): repeated("pairs", "multi30k", pairs, suffixed),
        ("bert", "WikiText-2"): corpus,
        ("vectors", "WikiText-2"): corpus,
        ("finetune", "SST-2"): repeated(
            "table", "sst2", sst2, lambda line, n: "" if "\tlabel" in line else f"{n} {line}"
        ),
    }
    for (lab, name), make in jobs.items():
        train = partial(command, "train", lab, "--steps", 20, "--data")
        row(f"`train {lab} --steps 20`, {name}", 1, lambda n, t=train, m=make: t(m(n)))


def long_run(steps: int) -> Path:
    """A starter with a synthetic curve of so many events, one a step."""
    folder = scratch() / f"run-{steps}"
    if not folder.exists():
        shutil.copytree(STARTERS / "spirals", folder)
        (folder / "events.jsonl").unlink()
        events, chance = EventWriter(folder / "events.jsonl"), Random(0)
        for step in range(1, steps + 1):
            loss = round(step**-0.1 + chance.random() / 10, 4)
            events.write("steps", step=step, seconds=step / 5, values={"loss": [loss]})
    return folder


def many_runs(count: int) -> None:
    shutil.rmtree(runs_folder(), ignore_errors=True)
    classifier.cache_clear()
    for number in range(count):
        shutil.copytree(STARTERS / "spirals", runs_folder() / f"run-{number}")


def runs() -> None:
    def export(steps: int) -> str:
        return command("runs", "export", long_run(steps), scratch() / f"{steps}.csv", "--force")

    row("`runs list`, {:,} runs", 50, lambda n: many_runs(n) or command("runs", "list"))
    row("`runs attach`, {:,} events", 100_000, lambda n: command("runs", "attach", long_run(n)))
    row("`runs export`, {:,} events", 100_000, export)


def python_names() -> None:
    """With the model already loaded."""
    warnings.simplefilter("ignore")

    def call(work):
        work(10)
        return lambda count: f"{timed(work, count)[0]:.2f} s"

    def each(function, inputs, *more):
        inputs = inputs(5000)
        return call(lambda count: [function(one, *more) for one in inputs[:count]])

    row("`api.parse`, {:,} sentences", 2000, call(lambda n: api.parse("\n".join(english()[:n]))))
    row("`api.translate`, {:,} lines", 500, call(lambda n: api.translate(chinese()[:n])))
    row("`api.attend`, {:,} calls", 20, each(api.attend, lambda _: chinese()))
    row("`api.fill_mask`, {:,} calls", 100, each(api.fill_mask, masked))
    row("`api.predict`, {:,} calls", 100, each(api.predict, lambda _: english(), classifier()))
    row("`api.neighbours`, {:,} calls", 100, each(api.neighbours, words))
    mazes = {cells: "\n".join(maze(cells)) for cells in (10, 400_000, 4_000_000)}
    row("`api.solve`, a maze of {:,} cells", 400_000, call(lambda n: api.solve("maze", mazes[n])))


def panes() -> None:
    """From opening a pane on a file or run until its pictures are drawn, libraries loaded."""
    from nlplab.tui.app import LabApp

    async def opened(pane: str, target: Path | None) -> float:
        started = time.perf_counter()
        app = LabApp(pane, target and (lambda each: each.open_target(str(target))))
        async with app.run_test(size=(120, 40)) as pilot:
            await pilot.pause()
            while pane not in app.panes or app.background.busy:
                await pilot.pause(0.01)
            await pilot.pause()
            return time.perf_counter() - started

    def pane(name: str, make):
        asyncio.run(opened(name, None))
        return lambda count: f"{asyncio.run(opened(name, make(count))):.2f} s"

    def text(lines):
        return lambda count: written("input.txt", lines()[:count])

    row("Parser pane, {:,} sentences", 2000, pane("parser", text(english)))
    row("Translate pane, {:,} lines", 500, pane("translator", text(chinese)))
    row("Grid pane, {:,} cells", 100_000, pane("grid", lambda n: written("maze.txt", maze(n))))
    row("Images pane, a run of {:,} events", 100_000, pane("images", long_run))
    row("Runs pane, {:,} runs", 50, pane("runs", many_runs))


if __name__ == "__main__":
    main(launch, commands, training, runs, python_names, panes)
