"""How a run is doing: its state, curves and scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.text import Text

from nlplab.engine.labs import all_labs
from nlplab.engine.messages import N_, _, pgettext
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.events import DevPoint, History
from nlplab.engine.runs.run import State, Status
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.runs import progress_bar, state_text
from nlplab.tui.render.text import (
    clock,
    compact,
    is_a_loss,
    logged_line,
    metric_name,
    metric_value,
    sample_note,
    visible,
)

IN_FULL = {"forced": _("teacher-forced"), "free": _("free-running")}  # where there is room
SHORT = {"accuracy": _("acc."), "bits_per_byte": _("bits/B")}  # where there is none
SMOOTHING = 200
BASELINE = "baseline_"  # `baseline_accuracy` is drawn with `accuracy`


def curve_names(history: History) -> list[str]:
    """The loss comes first. A tracked loop need not have one."""
    names = dict.fromkeys([*history.train, *history.dev_names()])
    own = [name for name in names if name in history.train or not name.startswith(BASELINE)]
    return sorted(own, key=lambda name: name != "loss") or ["loss"]


def dev_series(history: History, name: str, ink: str = "warm", by_time: bool = False) -> Series:
    points = [point for point in history.dev if name in point.scores]
    xs = [point.seconds if by_time else point.step for point in points]
    return Series([point.scores[name] for point in points], xs, ink, marker="•", name=_("dev"))


def run_curve(
    history: History, status: Status, name: str = "loss", smooth: int = SMOOTHING
) -> Curve:
    """Training and dev values of one metric, on an axis with room for the rest of the budget."""
    train = Series(
        history.train.get(name, []),
        history.axis(name),
        smooth=smooth,
        name=pgettext("curve", "train"),
    )
    expected = status.step * (1 + status.seconds_left / status.seconds) if status.seconds else 0
    # In coarse jumps: an axis that moves on every frame is hard to read and slow to send.
    grain = 10 ** len(str(int(expected))) / 20
    x_end = -(-expected // grain) * grain if status.state.alive else 0
    baseline = replace(dev_series(history, BASELINE + name, "muted"), marker="", name=_("baseline"))
    series = [train, dev_series(history, name), baseline]
    return Curve(series, x_end=x_end, x_unit=N_(" steps"), y_name=metric_name(name))


def curve_legend(name: str, history: History) -> Text:
    legend = Text(metric_name(name))
    if name in history.train or not history.dev:
        legend.append(_(" ── train"), "accent")
    if name in history.dev_names() or not (history.dev or history.places):
        legend.append(_(" •─ dev"), "warm")
    if BASELINE + name in history.dev_names():
        legend.append(_(" ── baseline"), "muted")
    return legend


def speed_text(config: Config, status: Status) -> str:
    lab = all_labs().get(config.lab)
    if not (lab and status.speed):
        return ""
    return _("{speed} {unit}/s", speed=compact(status.speed), unit=_(lab.unit))


def time_text(status: Status) -> str:
    if status.state.alive and status.seconds_left:
        return _("{time} left", time=clock(status.seconds_left))
    return clock(status.seconds)


def scores_before(points: Sequence[DevPoint], status: Status) -> dict[str, float]:
    """What the newest scores are compared with: only those of the same examples."""
    if len(points) < 2 or points[-2].sample != points[-1].sample:
        return {}
    last = status.state is State.FINISHED and points[-1].step == status.step
    return {} if last else points[-2].scores


def score_texts(
    scores: Mapping[str, float], before: Mapping[str, float], width: int = 80
) -> list[Text]:
    """Each score with the way it moved since the checkpoint before. Names give way to numbers."""
    texts = []
    for previous, name in pairwise(["", *scores]):
        value = scores[name]
        number = metric_value(name, value)
        label = _("baseline") if name == BASELINE + previous else metric_name(name)
        if cell_len(IN_FULL.get(name, label)) + len(number) + 3 <= width:
            label = IN_FULL.get(name, label)
        else:
            for key, short in SHORT.items():
                label = label.replace(metric_name(key), short)
            label = fit(label, max(2, width - len(number) - 3))
        text = Text.assemble((label, "muted"), " ", (number, "" if BASELINE in name else "bold"))
        if name in before and value != before[name]:
            rose = value > before[name]
            text.append(" ▲" if rose else " ▼", "good" if rose != is_a_loss(name) else "bad")
        texts.append(text)
    return texts


def training_view(
    name: str, config: Config, status: Status, history: History, height: int
) -> RenderableType:
    """What `train` shows on a terminal."""
    about = _("  {lab} on {data}  ", lab=config.lab, data=config.source.label)
    heading = Text.assemble((visible(name), "bold"), (visible(about), "muted"), state_text(status))
    notes = [Text(visible(note), "muted") for note in history.notes]
    if status.state in (State.STARTING, State.LOADING):
        return Group(heading, *notes, Text(visible(status.message) + "…", "muted"))
    first = curve_names(history)[0]
    curve = run_curve(history, status, first)
    message = _(" step {step:,}  {time}  {speed}")
    figures = message.format(
        step=status.step, time=time_text(status), speed=speed_text(config, status)
    )
    before = scores_before(history.dev, status)
    scores = Text("  ").join([Text(_("dev"), "warm"), *score_texts(status.scores, before)])
    if config.tracked:
        scores = Text(logged_line(history.last_logged(), status.scores))
    return Group(
        heading,
        *notes,
        curve_legend(first, history),
        replace(curve, height=height),
        progress_bar(status, 28) + Text(figures),
        scores.append(sample_note(status.sample), "muted"),
    )
