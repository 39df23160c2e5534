"""How a published model is named."""

import json
from pathlib import Path

from nlplab.engine.runs.models import Model

HUB = "hf:"


def published(spec: str) -> Model | None:
    """`hf:NAME`, or a folder that transformers saved."""
    config = Path(spec.removeprefix(HUB)).expanduser().absolute() / "config.json"
    try:
        if "model_type" in json.loads(config.read_bytes()):
            return Model("bert", f"{HUB}{config.parent}", written=config.stat().st_mtime)
    except (OSError, ValueError, TypeError):
        pass
    return Model("bert", spec) if spec.startswith(HUB) else None
