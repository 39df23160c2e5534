"""What the trainers of torch networks share: the device, the seed, the step, saving and loading.

A lab's own trainer adds its data, its network and a loss.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import (
    load_weights,
    mixed_precision,
    pick_device,
    seed_step,
    weights_of,
)
from nlplab.engine.nn.optimiser import Optimiser, Recipe
from nlplab.engine.training.allocator import return_freed_memory
from nlplab.engine.training.schedule import warm_then_decay
from nlplab.engine.training.trainer import DeviceError, DevScores, Job, StepResult

N = TypeVar("N", bound=nn.Module)

TIDY_EVERY = 50  # steps


@dataclass(frozen=True)
class Loss:
    objective: Tensor  # the one number to make smaller
    curves: dict[str, float]  # "loss", and any other curve; the same keys on every step
    items: int  # words or examples in the batch: for the throughput


class NetworkTrainer(ABC, Generic[N]):
    """A subclass's constructor begins with this one, and ends with `prepare`."""

    planned_steps: int | None = None

    def __init__(self, job: Job[Any]) -> None:
        self.seed, self.device = job.seed, pick_device(job.device)
        self.device_is_a_guess = job.device == "auto" and self.device.type != "cpu"
        with self._trying_the_device():
            torch.ones(2, device=self.device).sum()
        # A network is built on the CPU, so that a seed gives the same first weights anywhere.
        seed_step(job.seed, -1, torch.device("cpu"))

    @abstractmethod
    def loss(self, step: int, progress: float) -> Loss:
        """The loss on this step's batch. Torch's random numbers are already seeded for it."""

    @abstractmethod
    def evaluate(self, final: bool) -> DevScores: ...

    def step(self, step: int, progress: float) -> StepResult:
        if step % TIDY_EVERY == 0:
            return_freed_memory()
        seed_step(self.seed, step, self.device)
        if not self.network.training:
            self.network.train()
        learning_rate = self.recipe.learning_rate * warm_then_decay(progress, self.recipe.warm_up)

        with mixed_precision(self.device) if self.recipe.bfloat16 else nullcontext():
            loss = self.loss(step, progress)
        loss.objective.backward()
        self.optimiser.step(learning_rate)
        self.optimiser.zero_grad()
        return StepResult(loss.curves, loss.items)

    def prepare(
        self, network: N, recipe: Recipe, meta: dict[str, Any], unsaved: Collection[str] = ()
    ) -> None:
        """`meta` goes into every checkpoint; the parameters named in `unsaved` go into none."""
        self.recipe, self.meta, self.unsaved = recipe, meta, unsaved
        with self._trying_the_device():
            self.network = network.to(self.device).train()
            self.optimiser = Optimiser(self.network, recipe)
            if self.device_is_a_guess:
                self._rehearse()

    @contextmanager
    def _trying_the_device(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a backend can lack an operation, a type or the memory
            if self.device_is_a_guess:
                raise DeviceError(self.device.type, error) from error
            raise

    def _rehearse(self) -> None:
        """Do once all that a run will ask of the device, and leave no trace of it."""
        untouched = self.save()
        self.step(0, 0.0)
        self.evaluate(final=False)
        self.load(untouched)

    def save(self) -> Checkpoint:
        return Checkpoint(weights_of(self.network, self.unsaved), self.meta, self.optimiser.save())

    def load(self, checkpoint: Checkpoint) -> None:
        if checkpoint.meta != self.meta:
            raise InputError(_("The data has changed since this run began. Train a new run."))
        load_weights(self.network, checkpoint.weights, self.unsaved)
        self.optimiser.load(checkpoint.optimiser)
