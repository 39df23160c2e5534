"""Choosing a device, seeding, and moving weights between torch and checkpoints."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _


def pick_device(name: str) -> torch.device:
    # Tiny numbers otherwise take a slow path on the CPU, and late training is full of them.
    torch.set_flush_denormal(True)
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    present["cpu"] = True
    if name == "auto":
        return torch.device(next(kind for kind, there in present.items() if there))
    if not present[name]:
        raise InputError(
            _("This machine has no {name} device that torch can use. Try --device cpu.", name=name)
        )
    return torch.device(name)


def seed_step(seed: int, step: int, device: torch.device) -> None:
    """Make a step's dropout depend on the seed and its number alone; -1 is for initialising."""
    mixed = (seed * 0x9E3779B1 + step + 1) % 2**32  # the CPU generator keeps only 32 bits
    if device.type == "cpu":
        torch.default_generator.manual_seed(mixed)  # far cheaper than seeding every backend
    else:
        torch.manual_seed(mixed)


def keeping_random_state() -> AbstractContextManager[object]:
    """For building a network only to load it: a notebook's own random numbers must not shift."""
    return torch.random.fork_rng(devices=[])


def weights_of(network: nn.Module, without: Collection[str] = ()) -> Arrays:
    """Copies of the parameters, tied ones once, on no device."""
    kept = ((name, p) for name, p in network.named_parameters() if name not in without)
    return {name: p.detach().cpu().numpy().copy() for name, p in kept}


def load_weights(network: nn.Module, weights: Arrays, without: Collection[str] = ()) -> None:
    parameters = {name: p for name, p in network.named_parameters() if name not in without}
    if {name: tuple(p.shape) for name, p in parameters.items()} != {
        name: array.shape for name, array in weights.items()
    }:
        raise InputError(_("The checkpoint does not fit this model: its data or settings changed."))
    with torch.no_grad():
        for name, parameter in parameters.items():
            parameter.copy_(torch.from_numpy(weights[name]))


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)  # a private name
    return device.type == "cpu" and bool(is_native())


@contextmanager
def mixed_precision(device: torch.device) -> Iterator[None]:
    """Matrices are multiplied in bfloat16. The weights, and their updates, stay in float32."""
    # On short sentences, the fused attention is several times slower in bfloat16 than the plain.
    with torch.autocast(device.type, torch.bfloat16), sdpa_kernel(SDPBackend.MATH):
        yield
