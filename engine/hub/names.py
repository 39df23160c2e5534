"""How a published model is named."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the app's first paint needs only the names
    from nlplab.engine.runs.models import Model

HUB = "hf:"
HUB_LAB = "hub"  # stands for the lab of a model that none trained


def published(spec: str) -> "Model | None":
    """`hf:NAME`, or a folder that transformers saved."""
    from nlplab.engine.runs.models import Model

    spec = re.sub("^hf：", HUB, spec)
    config = Path(spec.removeprefix(HUB)).expanduser().absolute() / "config.json"
    try:
        if "model_type" in json.loads(config.read_bytes()):
            return Model(HUB_LAB, f"{HUB}{config.parent}", written=config.stat().st_mtime)
    except (OSError, ValueError, TypeError, RecursionError):
        pass
    return Model(HUB_LAB, spec) if spec.startswith(HUB) else None
