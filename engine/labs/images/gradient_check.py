"""Does the backward pass tell the truth? Nudge a parameter, and see how the loss really moves."""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.labs.images.classifier import Classifier
from nlplab.engine.labs.images.examples import Examples
from nlplab.engine.labs.images.model import TwoLayerNet
from nlplab.engine.nn.softmax import cross_entropy

NUDGE = 1e-5
TOLERANCE = 1e-5
BATCH = 16


@dataclass(frozen=True)
class ParameterCheck:
    parameter: str
    shape: tuple[int, ...]
    checked: int
    kinks: int  # entries left out: the nudge switched a ReLU, where the loss has no gradient
    analytic: float  # these three are of the entry that agreed least
    numeric: float
    error: float
    passed: bool


def check_gradients(
    classifier: Classifier, examples: Examples, entries: int = 25, seed: int = 0
) -> list[ParameterCheck]:
    random = np.random.default_rng(seed)
    batch = examples[random.permutation(len(examples))[:BATCH]]
    # In float32, rounding would drown a nudge this small.
    x = classifier.preprocess(batch.inputs).astype(np.float64)
    precise = {name: p.astype(np.float64) for name, p in classifier.network.parameters.items()}
    network = TwoLayerNet(dict(precise), classifier.network.l2)

    def loss_and_switches() -> tuple[float, bytes]:
        hidden, scores = network.forward(x)
        return cross_entropy(scores, batch.labels) + network.penalty(), (hidden > 0).tobytes()

    gradients = network.backward(x, batch.labels, *network.forward(x))
    floor = 1e-4 * max(1, loss_and_switches()[0])  # tiny gradients differ by rounding alone
    checks = []
    for name, parameter in precise.items():
        found = []
        chosen = random.choice(parameter.size, min(entries, parameter.size), replace=False)
        for index in chosen:
            value = parameter.flat[index]
            parameter.flat[index] = value + NUDGE
            above, switches_above = loss_and_switches()
            parameter.flat[index] = value - NUDGE
            below, switches_below = loss_and_switches()
            parameter.flat[index] = value
            if switches_above == switches_below:
                analytic = float(gradients[name].flat[index])
                numeric = (above - below) / (2 * NUDGE)
                error = abs(analytic - numeric) / max(abs(analytic) + abs(numeric), floor)
                found.append((float(np.nan_to_num(error, nan=1)), analytic, numeric))
        error, analytic, numeric = max(found, default=(np.nan, np.nan, np.nan))
        counts = len(found), len(chosen) - len(found)
        checks.append(
            ParameterCheck(
                name, parameter.shape, *counts, analytic, numeric, error, error < TOLERANCE
            )
        )
    return checks
