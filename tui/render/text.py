"""Users' text and our numbers, as plain strings that are safe to show."""

import re
from collections.abc import Mapping

from nlplab.engine.messages import _, pgettext

# C0 and C1 controls, line separators, the marks that reverse a line, and stray surrogates.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
_UNSAFE = {True: f"[{_CONTROLS}]", False: f"[\t\n{_CONTROLS}]"}
BREAKS = {"\n": "↵", "\t": "⇥"}
_ACRONYMS = {"las", "uas", "upos", "bleu", "f1", "em", "nsp", "mlm"}
_METRICS = {
    "loss": pgettext("metric", "loss"),
    "accuracy": pgettext("metric", "accuracy"),
    "precision": _("precision"),
    "recall": _("recall"),
    "perplexity": pgettext("metric", "perplexity"),
    "bits_per_byte": pgettext("metric", "bits per byte"),
    "forced": pgettext("metric", "forced"),
    "free": pgettext("metric", "free"),
    "relation_uas": pgettext("metric", "relation UAS"),
    "induction": pgettext("metric", "induction"),
    "analogies": pgettext("metric", "analogies"),
    "coverage": pgettext("metric", "coverage"),
    "exact_match": pgettext("metric", "exact match"),
    "explained": pgettext("metric", "explained"),
    "repeat_loss": pgettext("metric", "repeat loss"),
    "nsp_loss": pgettext("metric", "NSP loss"),
    "nsp_accuracy": pgettext("metric", "NSP accuracy"),
    "gradient_1": pgettext("metric", "gradient 1"),
    "gradient_2": pgettext("metric", "gradient 2"),
    "sentences_per_second": pgettext("metric", "sentences/s"),
}
_QUALIFIED = {
    "train": pgettext("metric", "train {name}"),
    "dev": pgettext("metric", "dev {name}"),
    "baseline": pgettext("metric", "baseline {name}"),
}


def visible(text: str, keep_lines: bool = False) -> str:
    """Control characters as symbols (escape is ␛), so that they cannot act on the terminal.

    This does nothing about markup. Put the result in a `rich.text.Text`, never in a bare string
    that Rich or Textual would parse.
    """
    return text if text.isprintable() else re.sub(_UNSAFE[keep_lines], _symbol, text)


def with_breaks_shown(text: str) -> str:
    """On one line, for a text whose line breaks and tabs matter."""
    return visible(text.translate(str.maketrans(BREAKS)))


def _symbol(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else f"\\u{code:04x}"


def metric_name(key: str) -> str:
    if key in _METRICS:
        return _METRICS[key]
    first, _underscore, rest = key.partition("_")
    if first in _QUALIFIED and rest:
        return _QUALIFIED[first].format(name=metric_name(rest))
    words = visible(key).replace("_per_second", "/s").split("_")
    return " ".join("chrF" if w == "chrf" else w.upper() if w in _ACRONYMS else w for w in words)


def is_a_loss(key: str) -> bool:
    """Lower is better, and it is no share of 100."""
    return "loss" in key or "bits" in key


def metric_value(key: str, value: float, decimals: int = 1) -> str:
    """A small value gets more digits: a tracked loop's accuracy may be a share of 1."""
    if abs(value) >= 1e5 or 0 < abs(value) < 1e-3:
        return f"{value:.2g}"
    return f"{value:.3f}" if is_a_loss(key) or 0 < abs(value) < 1 else f"{value:.{decimals}f}"


def scores_line(scores: Mapping[str, float], decimals: int = 1) -> str:
    return "  ".join(f"{metric_name(k)} {metric_value(k, v, decimals)}" for k, v in scores.items())


def logged_line(train: Mapping[str, float], dev: Mapping[str, float]) -> str:
    """A tracked loop's newest numbers."""
    parts = [f"{metric_name(name)} {value:.4g}" for name, value in train.items()]
    return "  ".join([*parts, _("dev {scores}", scores=scores_line(dev))] if dev else parts)


def sample_note(sample: object) -> str:
    """To follow scores that come from a sample of the dev data."""
    return _("  on {sample}", sample=visible(str(sample))) if sample else ""


def percent(share: float) -> str:
    if share < 0.00095:
        return f"{share:.2%}"[1:] if share >= 0.00005 else "<.01%"
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes}:{rest:02d}"
        if minutes < 60
        else f"{minutes // 60}:{minutes % 60:02d}:{rest:02d}"
    )


def compact(number: float) -> str:
    """16,300 as 16k."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size:
            return f"{number / size:.{int(abs(number) < 10 * size)}f}".removesuffix(".0") + letter
    return f"{number:.3g}" if abs(number) < 999 else f"{number:.0f}"
