"""Which starter suits a text, and what each one learnt from."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache

from nlplab.engine.data.language import main_script
from nlplab.engine.runs.models import STARTERS

SAMPLE = 10_000  # characters are enough to tell a script by
SPECIAL = re.compile(r"(?i)[\[［【](mask|sep)[\]］】]")  # typed in Latin letters in any language


@dataclass(frozen=True)
class Starter:
    family: str  # its members do one job, each for another script
    script: str
    learnt: str


@cache
def starters() -> dict[str, Starter]:
    listed = tomllib.loads((STARTERS / "starters.toml").read_text("utf-8"))
    return {name: Starter(**fields) for name, fields in listed.items()}


def starter_for(text: str, usual: str) -> str:
    """The starter of `usual`'s family that reads the text's script, or else `usual`."""
    return starter_reading(main_script(SPECIAL.sub("", text[:SAMPLE])), usual) or usual


def starter_reading(script: str, sibling: str) -> str | None:
    wanted = starters()[sibling].family, script
    suited = (name for name, each in starters().items() if (each.family, each.script) == wanted)
    return next(suited, None)
