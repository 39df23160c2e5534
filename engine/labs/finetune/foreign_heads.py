"""Our one linear layer, inside the head that transformers puts on a RoBERTa, an ALBERT or a GPT-2.

Such a head may be two layers with an activation f between them. They can still be linear:
f(x) - f(-x) is exactly x for ReLU and GELU, and for tanh it is 2x while x is tiny.
"""

from copy import deepcopy
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from nlplab.engine.data.pieces import Pieces
from nlplab.engine.errors import InputError
from nlplab.engine.hub.wrapped import SAFE, Wrapped, inputs
from nlplab.engine.labs.finetune.model import Tuned
from nlplab.engine.labs.finetune.published import logits_of
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import keeping_random_state
from nlplab.engine.nn.encoder import Batch

TINY = 2.0**-12
WAYS = ((1.0, 1.0), (TINY, 2 * TINY))  # what x is multiplied by, and what f(x) - f(-x) makes of it
PROBE = "A text to try it on."


def as_its_own_kind(
    network: Tuned, pieces: Pieces, head: str, name: str
) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """Its config and weights. They are tried on a text first, and must give our logits."""
    assert isinstance(network.encoder, Wrapped)
    ours = network.encoder.model
    config = deepcopy(ours.config)
    config.num_labels = network.head.out_features
    batch = Batch.of([pieces.layout.row(*pieces.ids([PROBE]))])
    auto = getattr(transformers, f"AutoModel{head}")
    uses_decoder = config.is_encoder_decoder and head != "ForTokenClassification"  # ours never does
    if type(config) in auto._model_mapping and not uses_decoder:
        with keeping_random_state():
            theirs = auto.from_config(config, **SAFE).eval()
        layers = _layers_on_top(theirs)
        for way in WAYS:
            theirs.base_model.load_state_dict(ours.base_model.state_dict(), strict=False)
            fits = _fill(layers, network.head, theirs.base_model, *way)
            logits = logits_of(theirs(**inputs(batch, config)))
            if fits and torch.allclose(logits, network(batch), rtol=1e-3, atol=1e-3):
                stored = network.encoder.to_json()["config"]
                stored["architectures"] = [type(theirs).__name__]
                return stored, dict(theirs.named_parameters())
    message = _(
        "{name} cannot be written for transformers, which has no {model_type} model for this task "
        "that computes what ours does. --format model writes it for nlplab."
    )
    raise InputError(message.format(name=name, model_type=config.model_type))


def _layers_on_top(theirs: Any) -> list[nn.Linear]:
    """Those outside the body, and its pooler, which our head does not read."""
    body = set(theirs.base_model.modules())
    return [
        module
        for name, module in theirs.named_modules()
        if isinstance(module, nn.Linear) and (module not in body or "pooler" in name)
    ]


def _fill(layers: list[nn.Linear], head: nn.Linear, body: Any, scale: float, gain: float) -> bool:
    last, outputs = layers[-1], head.out_features
    if len(layers) > 2 or (len(layers) == 2 and last.in_features < 2 * outputs):
        return False
    for parameter in nn.ModuleList(layers).parameters():
        parameter.zero_()
    if len(layers) == 2:
        layers[0].weight[: 2 * outputs] = scale * torch.cat([head.weight, -head.weight])
        same = torch.eye(outputs) / gain
        last.weight[:, : 2 * outputs] = torch.cat([same, -same], 1)
    else:
        last.weight.copy_(head.weight)
    if last.bias is not None:
        last.bias.copy_(head.bias)
    elif norms := [each for each in body.modules() if isinstance(each, nn.LayerNorm)]:
        norms[-1].bias.add_(head.weight.pinverse() @ head.bias)  # GPT-2's head has none of its own
    return True
