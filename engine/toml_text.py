"""Parsing TOML that may be a stranger's."""

import re
import tomllib
from typing import Any

# tomllib takes memory by the square of the dots in a key.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){100}""")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises RecursionError if it is nested too deeply."""
    if _ENDLESS_KEY.search(text):
        raise RecursionError
    return tomllib.loads(text)
