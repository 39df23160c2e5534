"""What the user last gave each pane. It may be private text, so only they may read the file."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

from nlplab.engine.files import replace_file
from nlplab.engine.home import home_folder


def _path(pane: str) -> Path:
    return home_folder() / "inputs" / f"{pane}.json"


def recall(pane: str) -> dict[str, str]:
    with suppress(OSError, ValueError, AttributeError):  # a damaged file is forgotten
        stored = json.loads(_path(pane).read_bytes())
        return {key: text for key, text in stored.items() if isinstance(text, str)}
    return {}


def remember(pane: str, texts: dict[str, str]) -> None:
    path = _path(pane)
    with suppress(OSError):  # a read-only home should not stop anyone from typing
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:  # mode 600
            json.dump(recall(pane) | texts, draft)
        replace_file(Path(draft.name), path)
