"""All of a run's curves as one picture, and what any picture of a run must say about it."""

from dataclasses import replace

from rich.console import Group
from rich.text import Text

from nlplab.engine.messages import _
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.followed import Followed
from nlplab.engine.stand_ins import listed
from nlplab.tui.render.progress import curve_names, run_curve
from nlplab.tui.render.text import sample_note, scores_line, visible


def origin_notes(name: str, config: Config) -> list[Text]:
    notes = (
        [_("{name} was trained on synthetic data.", name=name)] if config.source.synthetic else []
    )
    if config.own_code:
        notes.append(_("{name} was trained with {code}.", name=name, code=listed(config.own_code)))
    return [Text(visible(note), "warm") for note in notes]


def curve_notes(run: Followed) -> list[Text]:
    notes = origin_notes(run.run.name, run.config)
    if sample := next((point.sample for point in run.history.dev if point.sample), None):
        note = _(
            "{name}: before the last, dev points are on {sample}.", name=run.run.name, sample=sample
        )
        notes.append(Text(visible(note), "muted"))
    return notes


def run_curves(run: Followed) -> Group:
    history, status = run.history, run.status
    message = _("{name} · {data} · {steps:,} steps")
    title = Text(message.format(name=run.run.name, data=run.config.source.label, steps=status.step))
    curves = (replace(run_curve(history, status, name), x_end=0) for name in curve_names(history))
    scores = scores_line(status.scores) + sample_note(status.sample)
    notes = (
        Text(note, "muted")
        for note in (scores and _("dev {scores}", scores=scores), status.message, *history.notes)
    )
    return Group(title, *curves, *notes, *curve_notes(run))
