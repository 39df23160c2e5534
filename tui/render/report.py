"""A run or an experiment as one HTML page that loads nothing and runs nothing."""

from collections.abc import Sequence
from html import escape

import numpy as np

from nlplab.engine.messages import _, language, pgettext
from nlplab.engine.runs.followed import Followed
from nlplab.tui.render.curve import Series, smoothed
from nlplab.tui.render.experiment import ExperimentPicture
from nlplab.tui.render.progress import curve_names, run_curve
from nlplab.tui.render.text import clock, compact, metric_name, metric_value, sample_note, visible
from nlplab.tui.render.theme import LIGHT, SERIES

WIDTH, HEIGHT, MARGIN = 720, 220, 48
STYLE = f"""
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 52em; margin: 2em auto; padding: 0 1em;
  color: {LIGHT.text}; background: {LIGHT.background}; }}
table {{ border-collapse: collapse; margin: 1em 0; }}
td, th {{ padding: .2em 1.4em .2em 0; text-align: left; border-bottom: 1px solid {LIGHT.surface}; }}
svg {{ width: 100%; font-size: 12px; }}
"""


def run_report(run: Followed) -> str:
    status, history = run.status, run.history
    scores = [[metric_name(k), metric_value(k, v, 2)] for k, v in status.scores.items()]
    message = _("{state} at step {step:,}, after {time}.")
    ending = message.format(state=_(status.state), step=status.step, time=clock(status.seconds))
    parts = [
        _tag("p", ending),
        *(_tag("p", note) for note in [status.message, *history.notes] if note),
        _table(
            [_("dev on {data}", data=run.config.source.label), sample_note(status.sample)], scores
        ),
    ]
    if sample := next((point.sample for point in history.dev if point.sample), None):
        parts.append(
            _tag("p", _("Before the last, the curves' dev points are on {sample}.", sample=sample))
        )
    for name in curve_names(history):
        key = (
            {pgettext("curve", "train"): "accent", _("dev"): "warm"}
            if name in history.train
            else {_("dev"): "warm"}
        )
        parts += [
            _tag("h2", metric_name(name)),
            _chart(run_curve(history, status, name).series, key),
        ]
    parts.append(_table([_("setting"), ""], [[k, str(v)] for k, v in run.choices().items()]))
    return _page(run.run.name, parts)


def experiment_report(picture: ExperimentPicture) -> str:
    design, outcome = picture.design, picture.progress.outcome
    names = map(design.arm_name, outcome.arms)
    inks = {name: SERIES[index % len(SERIES)] for index, name in enumerate(names)}
    parts = [
        _tag("p", picture.conditions()),
        _tag("p", design.about),
        _tag("h2", _("Verdict: {verdict}", verdict=_(outcome.verdict))),
        *(_tag("p", picture.judged_line(each)) for each in outcome.findings),
        _table([_("mean ± deviation"), *map(metric_name, design.metrics)], picture.rows()),
    ]
    if picture.series():
        parts += [
            _tag("h2", _("dev {metric}", metric=metric_name(design.curve))),
            _chart(picture.series(), inks),
        ]
    return _page(design.claim, parts)


def _tag(name: str, text: str, attributes: str = "") -> str:
    """The one place where text enters the page."""
    return f"<{name}{attributes}>{escape(visible(text))}</{name}>"


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [("th", heading), *(("td", row) for row in rows)]
    cells = ("".join(_tag(kind, cell) for cell in row) for kind, row in lines)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def _chart(series: Sequence[Series], key: dict[str, str]) -> str:
    lines = []
    for each in series:
        xs, ys, _first_bad = each.points()
        every = 1 + len(xs) // (2 * WIDTH)
        if len(xs):
            lines.append((xs[::every], smoothed(ys, each.smooth * every)[::every], each.ink))
    if not lines:
        return ""
    end = max(1, *(xs.max() for xs, _, _ in lines))
    low, high = min(ys.min() for _, ys, _ in lines), max(ys.max() for _, ys, _ in lines)
    shapes = [f'<path d="M0 0V{HEIGHT}H{WIDTH}" fill="none" stroke="{LIGHT.faint}"/>']
    for xs, ys, ink in lines:
        places = np.column_stack([xs / end * WIDTH, (high - ys) / (high - low or 1) * HEIGHT])
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        shapes.append(f'<polyline points="{points}" fill="none" stroke="{getattr(LIGHT, ink)}"/>')
    labels = [(-6, 8, compact(high)), (-6, HEIGHT, compact(low))]
    labels.append((WIDTH, HEIGHT + 16, _("{count} steps", count=compact(end))))
    shapes += [_tag("text", text, f' x="{x}" y="{y}" text-anchor="end"') for x, y, text in labels]
    legend = (_tag("b", f"─ {n} ", f' style="color:{getattr(LIGHT, i)}"') for n, i in key.items())
    box = f"{-MARGIN} -8 {WIDTH + MARGIN + 4} {HEIGHT + 32}"
    return f'<p>{"".join(legend)}</p><svg viewBox="{box}">{"".join(shapes)}</svg>'


def _page(title: str, parts: Sequence[str]) -> str:
    head = f'<meta charset="utf-8">{_tag("title", title)}<style>{STYLE}</style>'
    # Without the language, a browser may draw Chinese in its Japanese shapes.
    opening = f'<!doctype html><html lang="{language()}">'
    return "\n".join([opening, head, _tag("h1", title), *parts, ""])
