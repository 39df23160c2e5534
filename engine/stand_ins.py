"""The learner's functions that stand in for ours in this process, for whoever has to say so."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nlplab.engine.errors import InputError, NotFiniteError, RunError
from nlplab.engine.messages import _, join_list


@dataclass(frozen=True)
class Credit:
    """All that a run keeps of a learner's code. Nothing can be run from it."""

    function: str
    file: str  # its name, without the folder
    sha256: str

    @property
    def version(self) -> str:
        return f"{self.file} #{self.sha256[:8]}"

    def __str__(self) -> str:
        return _("{function} from {version}", function=self.function, version=self.version)


@dataclass
class StandIn:
    exercise: str
    path: Path
    credit: Credit
    fault: str = ""  # what the check found, in a word or two
    used: bool = False
    line: int = 1  # the function's last

    def __str__(self) -> str:
        return f"{self.credit} ({_(self.fault)})" if self.fault else str(self.credit)


STAND_INS: list[StandIn] = []


def listed(credits: Iterable[Credit | StandIn]) -> str:
    return join_list(map(str, credits))


def credit_line() -> str:
    """For under a picture. Empty unless a stand-in has been at work."""
    used = [each for each in STAND_INS if each.used]
    return _("nlplab with {used}", used=listed(used)) if used else ""


def blamed(error: Exception) -> Exception:
    """Our code may trip over a stand-in's result long after it returned: that is no bug of ours."""
    used = [each for each in STAND_INS if each.used]
    explained = isinstance(error, InputError | RunError | OSError | MemoryError)
    if not used or (explained and not isinstance(error, NotFiniteError)):
        return error
    suspect = max(used, key=lambda each: bool(each.fault))
    said = "".join(str(error).splitlines()[:1])[:160].rstrip(".")
    effect = _("The model's numbers became NaN") if explained else f"{type(error).__name__}: {said}"
    message = _("nlplab could not go on with what {function} returned. {effect}.")
    cause = message.format(function=suspect.credit.function, effect=effect)
    return InputError.at(suspect.path.name, suspect.line, cause)
