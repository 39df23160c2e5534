"""Looking inside a network: a recorder is passed down the layers and keeps what they show it."""

from collections.abc import Collection
from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass(frozen=True)
class Recorder:
    """`values` is keyed by path, such as `encoder.0.self.weights`.

    `off` switches heads off, as pairs such as `("encoder.0.self", 3)`.
    """

    off: Collection[tuple[str, int]] = ()
    values: dict[str, Tensor] = field(default_factory=dict)
    path: str = ""

    def keep(self, **tensors: Tensor) -> None:
        self.values.update({self.path + name: tensor for name, tensor in tensors.items()})

    def __getitem__(self, name: str) -> Tensor:
        return self.values[self.path + name]

    def within(self, name: object) -> "Recorder":
        """The same recorder, one level down."""
        return Recorder(self.off, self.values, f"{self.path}{name}.")

    def heads_off(self) -> list[int]:
        return [head for path, head in self.off if f"{path}." == self.path]

    def layers(self, name: str, stack: str = "") -> Tensor:
        """One value from every layer of a stack: (layers, ...).

        `layers("self.weights")` are the attention weights, `layers("output")` the hidden states.
        """
        prefix = self.path + (f"{stack}." if stack else "")
        found: list[Tensor] = []
        while (path := f"{prefix}{len(found)}.{name}") in self.values:
            found.append(self.values[path])
        return torch.stack(found)


def inside(recorder: Recorder | None, name: object) -> Recorder | None:
    return recorder and recorder.within(name)
