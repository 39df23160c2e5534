"""When two labels name one class."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """`Positive` and `positive` are one class, and so are `1` and a spreadsheet's `1.0`."""
    key = unicodedata.normalize("NFKC", label).casefold()
    return re.sub(r"(?<=\d)[.,]0+(e\+?0+)?$|(?<=\w)\.$", "", key)
