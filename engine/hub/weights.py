"""A published model's weights by name."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.torch_version import TorchVersion

from nlplab.engine.errors import InputError
from nlplab.engine.hub.files import weights_in
from nlplab.engine.messages import _

SAFE_TORCH = "2.10"  # before it, a crafted file could get past `weights_only`


def read_weights(folder: Path) -> dict[str, Tensor]:
    weights: dict[str, Tensor] = {}
    for file in weights_in(folder):
        weights |= load_file(file) if file.suffix == ".safetensors" else _read_bin(file)
    return weights


def _read_bin(file: Path) -> dict[str, Tensor]:
    """A pickle can call any function. `weights_only` refuses all but what builds tensors."""
    if TorchVersion(torch.__version__) < SAFE_TORCH:
        message = _(
            "{file} is a pickle, which only torch {version} or later can read safely. Upgrade "
            "torch, or use a copy of the model that has model.safetensors."
        )
        raise InputError(message.format(file=file, version=SAFE_TORCH))
    try:
        stored = torch.load(file, map_location="cpu", weights_only=True)
        return {name: tensor.detach().contiguous() for name, tensor in stored.items()}
    except Exception:  # torch's own message advises turning the protection off
        message = _("{file} is damaged, or holds more than tensors. Code in a model is never run.")
        raise InputError(message.format(file=file)) from None
