"""The two-layer network on CIFAR-10: python bench/images.py [speed|best|classic|knn|plain]...

Needs the data set cifar10. Everything runs on one thread.
"""

import statistics
import time
from collections.abc import Callable

from harness import gain, main, nlplab, timed

# isort: split
import numpy as np

from nlplab.engine.data.sources import Source
from nlplab.engine.labs.images.backprop import gradients
from nlplab.engine.labs.images.examples import Examples, flat
from nlplab.engine.labs.images.knn import nearest, nearest_neighbours
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.trainer import ImageTrainer
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job

DATA = "cifar10"


def usual_trainer(train: Examples) -> Callable[[int], float]:
    """The same recipe as students write it: float64, data centred once, new arrays each step."""
    data = flat(train.inputs).astype(float)
    data -= data.mean(0)
    w1, b1 = 1e-4 * np.random.randn(3072, 100), np.zeros(100)
    w2, b2 = 1e-4 * np.random.randn(100, 10), np.zeros(10)
    rate, l2, rows = 1e-3, 5e-6, np.arange(200)

    def step(_: int) -> float:
        nonlocal w1, b1, w2, b2
        batch = np.random.choice(len(data), 200)
        x, y = data[batch], train.labels[batch]
        hidden = np.maximum(0, x.dot(w1) + b1)
        scores = hidden.dot(w2) + b2
        probabilities = np.exp(scores - scores.max(1, keepdims=True))
        probabilities /= probabilities.sum(1, keepdims=True)
        loss = -np.log(probabilities[rows, y]).mean() + l2 * (np.sum(w1 * w1) + np.sum(w2 * w2))
        probabilities[rows, y] -= 1
        d_scores = probabilities / 200
        d_hidden = d_scores.dot(w2.T) * (hidden > 0)
        d_w1, d_w2 = x.T.dot(d_hidden) + 2 * l2 * w1, hidden.T.dot(d_scores) + 2 * l2 * w2
        w1 -= rate * d_w1
        b1 -= rate * d_hidden.sum(0)
        w2 -= rate * d_w2
        b2 -= rate * d_scores.sum(0)
        return float(loss)

    return step


def speed() -> None:
    trainer = ImageTrainer(Job(build(ImageSettings, {"preset": "classic"}), Source(DATA)))
    sides = {"nlplab": lambda step: trainer.step(step, 0), "usual": usual_trainer(trainer.train)}
    times: dict[str, list[float]] = {name: [] for name in sides}
    for turn in range(5):  # in turns, so that both meet the same noise
        for name, take_step in sides.items():
            started = time.perf_counter()
            for step in range(100 * turn, 100 * turn + 100):
                take_step(step)
            times[name].append((time.perf_counter() - started) * 10)
    ours, usual = map(statistics.median, times.values())
    print(f"classic step: nlplab {ours:.2f} ms, usual float64 {usual:.2f} ms: {usual / ours:.2f}x")


def accuracy(*settings: object) -> None:
    seconds, run = timed(nlplab, "train", "images", "--data", DATA, "--threads", 1, *settings)
    scores = nlplab("eval", run["name"])
    print(f"{run['step']:,} steps: test accuracy {scores['accuracy']:.1f}, in all {seconds:.1f} s")


def best() -> None:
    accuracy("--seconds", 60)


def classic() -> None:
    accuracy("--preset", "classic")


def knn() -> None:
    for metric in ("l2", "l1"):
        seconds, scores = timed(nlplab, "knn", "--data", DATA, "--metric", metric)
        print(f"5-NN, {metric}: test accuracy {scores['accuracy']:.1f}, in all {seconds:.1f} s")


def plain() -> None:
    """What each fast version gains over the plain one."""
    for preset in ("classic", "best"):
        trainer = ImageTrainer(Job(build(ImageSettings, {"preset": preset}), Source(DATA)))
        print(f"a {preset} step: {gain(gradients, trainer.step, 0, 0.5):.1f}x")
    known, asked = trainer.train.inputs[:2048], trainer.dev.inputs[:100]
    for norm in (2, 1):
        print(f"5-NN, L{norm}: {gain(nearest_neighbours, nearest, known, asked, 5, norm):.1f}x")


if __name__ == "__main__":
    main(speed, plain, scores=(best, classic, knn))
