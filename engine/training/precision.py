"""Whether a run multiplies its matrices in bfloat16: the `precision` setting of several labs."""

from typing import Any

import torch

from nlplab.engine.messages import _
from nlplab.engine.nn.devices import has_bfloat16
from nlplab.engine.training.trainer import Job


def uses_bfloat16(job: Job[Any], device: torch.device, is_large: bool = True) -> bool:
    """auto takes it on a CPU that has it, for a network that `is_large` enough to gain."""
    is_able = has_bfloat16(device)
    is_quicker = is_able and is_large and device.type == "cpu"
    is_wanted = job.settle("precision", "bfloat16" if is_quicker else "float32") == "bfloat16"
    if is_wanted and not is_able:  # as when a run is resumed on another machine
        job.note(_("bfloat16 would be slow on this device, so float32 is used."))
    return is_wanted and is_able
