"""AdamW (Loshchilov and Hutter 2019), by torch's own fused update.

It gives the same weights as `torch.optim.AdamW`. Building that class imports a compiler, which
delays a run's first step by about a second.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class AdamW:
    def __init__(
        self,
        parameters: Mapping[str, Tensor],
        weight_decay: float,
        betas: tuple[float, float],
        boosts: Mapping[str, float],
    ) -> None:
        self.parameters, self.weight_decay, self.betas = parameters, weight_decay, betas
        self.groups: dict[float, list[str]] = {}
        self.state: dict[str, Tensor] = {}
        for name, parameter in parameters.items():
            self.groups.setdefault(boosts.get(name, 1.0), []).append(name)
            self.state[f"mean/{name}"] = torch.zeros_like(parameter)
            self.state[f"square/{name}"] = torch.zeros_like(parameter)
            self.state[f"count/{name}"] = torch.zeros((), device=parameter.device)

    def step(self, learning_rate: float) -> None:
        for boost, names in self.groups.items():
            gradients = {n: g for n in names if (g := self.parameters[n].grad) is not None}
            adamw(
                params=[self.parameters[name] for name in gradients],
                grads=list(gradients.values()),
                exp_avgs=[self.state[f"mean/{name}"] for name in gradients],
                exp_avg_sqs=[self.state[f"square/{name}"] for name in gradients],
                max_exp_avg_sqs=[],
                state_steps=[self.state[f"count/{name}"] for name in gradients],
                fused=True,
                amsgrad=False,
                beta1=self.betas[0],
                beta2=self.betas[1],
                lr=learning_rate * boost,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )
