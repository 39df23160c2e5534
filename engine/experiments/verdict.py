"""From the arms' scores to a verdict. It is computed, never written down in advance."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from nlplab.engine.experiments.design import Design, Expectation
from nlplab.engine.messages import N_, _, ngettext

MIN_SEEDS = 3


class Conclusion(StrEnum):
    SUPPORTED = N_("supported")
    REFUTED = N_("refuted")
    UNCLEAR = N_("unclear")


@dataclass(frozen=True)
class Cell:
    """One arm with one seed."""

    arm: str
    seed: int
    scores: dict[str, float]  # empty until it has been measured
    curve: list[tuple[int, float]]  # (step, dev score)
    run: str = ""


@dataclass(frozen=True)
class Summary:
    values: list[float]
    mean: float
    spread: float  # the standard deviation over seeds

    @classmethod
    def of(cls, values: list[float]) -> "Summary":
        return cls(values, statistics.fmean(values), statistics.stdev(values) if values[1:] else 0)


@dataclass(frozen=True)
class Finding:
    expected: Expectation
    verdict: Conclusion
    gap: float | None  # higher's mean less lower's
    reason: str


@dataclass(frozen=True)
class Judgement:
    verdict: Conclusion
    findings: list[Finding]
    arms: dict[str, dict[str, Summary]]  # by arm, then by metric


def judge(design: Design, cells: list[Cell]) -> Judgement:
    """The claim holds if every expectation does, and falls if any one does."""
    arms: dict[str, dict[str, Summary]] = {arm.name: {} for arm in design.arms}
    for arm, summaries in arms.items():
        for metric in design.metrics:
            values = [c.scores[metric] for c in cells if c.arm == arm and metric in c.scores]
            if values:
                summaries[metric] = Summary.of(values)
    findings = [_find(expected, arms) for expected in design.expectations]
    verdicts = {finding.verdict for finding in findings}
    order = (Conclusion.REFUTED, Conclusion.UNCLEAR, Conclusion.SUPPORTED)
    return Judgement(next(each for each in order if each in verdicts), findings, arms)


def _find(expected: Expectation, arms: Mapping[str, Mapping[str, Summary]]) -> Finding:
    higher, lower = (arms[arm].get(expected.metric) for arm in (expected.higher, expected.lower))
    if higher is None or lower is None:
        return Finding(expected, Conclusion.UNCLEAR, None, _("not measured yet"))
    gap, spread = higher.mean - lower.mean, higher.spread + lower.spread
    seeds = min(len(higher.values), len(lower.values))
    if seeds < MIN_SEEDS:
        reason = ngettext(
            "{count:,} seed; a verdict needs {least}",
            "{count:,} seeds; a verdict needs {least}",
            seeds,
            least=MIN_SEEDS,
        )
    elif abs(gap) <= expected.smallest_effect:
        reason = _("under the {effect:g} that matters", effect=expected.smallest_effect)
    elif abs(gap) <= spread:
        reason = _("within the spread of {spread:.2g}", spread=spread)
    else:
        verdict = Conclusion.SUPPORTED if gap > 0 else Conclusion.REFUTED
        return Finding(
            expected, verdict, gap, _("beyond the spread of {spread:.2g}", spread=spread)
        )
    return Finding(expected, Conclusion.UNCLEAR, gap, reason)
