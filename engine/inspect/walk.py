"""One token's way through one Transformer block, from the numbers that a recorder saw."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from nlplab.engine.inspect.recorded import SLOT, Observed
from nlplab.engine.inspect.results import Stage, Walk
from nlplab.engine.messages import _, pgettext

KEY_COLUMNS = [
    "q · k",
    pgettext("walk", "scaled"),
    pgettext("walk", "masked"),
    pgettext("walk", "weight"),
]
RESULT, SUM, CHANGE = (
    pgettext("walk", "result"),
    pgettext("walk", "sum"),
    pgettext("walk", "change"),
)
FEED_FORWARD = {
    "relu": "max(0, x W1) W2",
    "gelu": "GELU(x W1) W2",
    "gelu_tanh": "GELU(x W1) W2",
    "swiglu": "(SiLU(x Wg) × x W1) W2",
}


def walk(seen: Observed, stack: str, layer: int, head: int, token: int) -> Walk:
    block, tokens = seen.block, seen.sides[stack][0].pieces
    assert block is not None
    layers = len(seen.recorder.layers("output", stack))
    layer, head, token = layer % layers, head % block.heads, token % len(tokens)
    stages: list[Stage] = []
    norm = _rms_norm if block.rms_norm else _norm
    for name, kind in (("self", stack), ("cross", "cross"), ("feed_forward", "")):
        path = f"{stack}.{layer}.{name}."
        own = {
            k.removeprefix(path): v[0]
            for k, v in seen.recorder.values.items()
            if k.startswith(path)
        }
        if not own:
            continue
        if block.norm == "pre":
            stages.append(norm(own["input"][token], own["read"][token]))
        if kind:
            keys = seen.sides[kind][1].pieces
            causal = seen.causal and kind == "decoder"
            stages += _attention(own, keys, head, token, causal, name, turned=block.rotary > 0)
        else:
            stages.append(_feed_forward(own, token, block.activation))
        if block.residuals:
            stages.append(_residual(own, token))
        if block.norm == "post":
            stages.append(norm(own["added"][token], own["output"][token]))
    return Walk(stages, tokens, token, layer, head, layers, block.heads, seen.notes)


def _vectors(name: str, formula: str, explanation: str, rows: list[tuple[str, Tensor]]) -> Stage:
    # A shorter vector is filled up with NaN, which is not drawn.
    values = torch.nn.utils.rnn.pad_sequence([v for _, v in rows], True, math.nan)
    return Stage(name, formula, explanation, [label for label, _ in rows], values.numpy(), [])


def _norm(before: Tensor, after: Tensor) -> Stage:
    standard = torch.nn.functional.layer_norm(before, before.shape)
    mean, deviation = before.mean(), before.std(correction=0)
    return _vectors(
        _("layer norm"),
        _("(x − {mean:.2f}) / {deviation:.2f} × gain + bias", mean=mean, deviation=deviation),
        _("The vector gets mean 0 and deviation 1, then a learnt gain and bias."),
        [("x", before), (pgettext("walk", "standardised"), standard), (RESULT, after)],
    )


def _rms_norm(before: Tensor, after: Tensor) -> Stage:
    size = before.square().mean().sqrt()
    return _vectors(
        _("RMS norm"),
        _("x / {size:.2f} × gain", size=size),
        _("The vector is divided by the root of its mean square, then gets a learnt gain."),
        [("x", before), (pgettext("walk", "scaled"), before / size), (RESULT, after)],
    )


def _attention(
    own: dict[str, Tensor],
    keys: list[str],
    head: int,
    token: int,
    causal: bool,
    name: str,
    turned: bool,
) -> Iterator[Stage]:
    query, key, value = (own[each][head] for each in ("query", "key", "value"))
    keys = keys + [SLOT] * (len(key) - len(keys))
    products, weights = own["products"][head, token], own["weights"][head, token]
    scaled = products / math.sqrt(key.size(-1))
    later = torch.arange(len(key)) > (token if causal else len(key))
    table = torch.stack(
        [products, scaled, scaled.masked_fill(later, -math.inf), weights], 1
    ).numpy()
    if name == "cross":
        asking = _("The token asks with a query, and each source token offers a key.")
    elif turned:
        asking = _(
            "The token asks with a query, and each token offers a key, turned by its position."
        )
    else:
        asking = _("The token asks with a query, and each token offers a key.")
    yield _vectors(
        _("cross query") if name == "cross" else _("self query"),
        _("q = turn(x Wq),  k = turn(x Wk)") if turned else "q = x Wq,  k = x Wk",
        asking,
        [(pgettext("walk", "query"), query[token]), *zip(keys, key, strict=True)],
    )
    masking = (
        _("Later tokens are masked: they are what the decoder must predict.")
        if causal
        else _("Only padding would be masked here, and a lone sentence has none.")
    )
    steps = (
        (
            pgettext("walk", "scores"),
            "q · k",
            _("A key scores high if it points the way that the query does."),
        ),
        (
            pgettext("walk", "scaling"),
            f"q · k / √{key.size(-1)}",
            _("Long vectors give large sums; this undoes that."),
        ),
        (pgettext("walk", "mask"), _("masked → −∞"), masking),
        ("softmax", _("exp(score) / Σ exp(score)"), _("The scores become weights that sum to 1.")),
    )
    for count, texts in enumerate(steps, 1):
        yield Stage(*texts, keys, table[:, :count], KEY_COLUMNS[:count])
    labels = [f"{weight:.2f} × {piece}" for weight, piece in zip(weights, keys, strict=True)]
    yield _vectors(
        pgettext("walk", "values"),
        _("Σ weight × value"),
        _("Each token's value counts by its weight. The sum is this head's answer."),
        [(SUM, own["mixed"][head, token]), *zip(labels, weights[:, None] * value, strict=True)],
    )
    answers = [
        (_("head {number}", number=n + 1), each) for n, each in enumerate(own["mixed"][:, token])
    ]
    yield _vectors(
        _("join heads"),
        _("[head 1, head 2, …] Wo"),
        _("The heads' answers are laid end to end, and mixed by one more matrix."),
        [*answers, (CHANGE, own["change"][token])],
    )


def _feed_forward(own: dict[str, Tensor], token: int, activation: str) -> Stage:
    inner = own["inner"][token]
    message = _("The token is worked on alone. {firing} of {count} inner units fire.")
    return _vectors(
        _("feed-forward"),
        FEED_FORWARD[activation],
        message.format(firing=(inner > 0).sum(), count=len(inner)),
        [
            ("x", own["read"][token]),
            (pgettext("walk", "inner"), inner),
            (CHANGE, own["change"][token]),
        ],
    )


def _residual(own: dict[str, Tensor], token: int) -> Stage:
    return _vectors(
        _("residual"),
        _("x + change"),
        _("The sublayer only adds to the token's vector, so nothing is lost on the way."),
        [
            ("x", own["input"][token]),
            (CHANGE, own["change"][token]),
            (SUM, own["added"][token]),
        ],
    )
