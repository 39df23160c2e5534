"""What beam search is asked and what it finds, as plain data."""

from dataclasses import dataclass, field
from enum import StrEnum

from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, _

MAX_WIDTH = 1000


@dataclass(frozen=True)
class Search:
    width: int = 5
    length_penalty: float = 1.0
    threshold: float = 0.0  # drop what is this many nats behind the step's best; 0 drops nothing
    prefix: tuple[int, ...] = ()  # tokens that every hypothesis must begin with

    def __post_init__(self) -> None:
        if not 1 <= self.width <= MAX_WIDTH:
            message = _("--beam goes from 1 to {limit:,}, not {width:,}.")
            raise InputError(message.format(limit=MAX_WIDTH, width=self.width))
        if not 0 <= self.length_penalty <= 10:
            message = _("--length-penalty goes from 0 to 10, not {penalty:g}.")
            raise InputError(message.format(penalty=self.length_penalty))
        if not self.threshold >= 0:
            raise InputError(
                _("--threshold must be 0 or more, not {threshold:g}.", threshold=self.threshold)
            )

    def score(self, log_probability: float, length: int) -> float:
        """What finished hypotheses are ranked by. The end token counts in the length."""
        return float(log_probability / length**self.length_penalty)


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...]  # with the end token, unless it was cut
    log_probability: float
    score: float
    cut: bool = False  # it reached the length limit without ending


class Fate(StrEnum):
    KEPT = N_("kept")
    FINISHED = N_("finished")
    PRUNED = N_("pruned")  # the beam was full
    BEHIND = N_("behind")  # there was room, but it was past the threshold


@dataclass(frozen=True)
class Candidate:
    tokens: tuple[int, ...]  # the whole hypothesis; without the last, they name its parent
    piece: str
    log_probability: float  # of the last token
    total: float
    fate: Fate
    attention: list[float]  # over the source, while choosing the last token; may be empty


@dataclass(frozen=True)
class Output:
    text: str
    hypothesis: Hypothesis


@dataclass(frozen=True)
class ReferenceCheck:
    """Why the search did not give a reference."""

    reference: Output
    pieces: list[str]
    fell_at: int | None  # the step, from 1, that did not keep it; None if it was finished
    error: str  # "search": it scores above what was found. "model": it does not. "": it won


@dataclass(frozen=True)
class BeamTrace:
    search: Search
    source: list[str]
    steps: list[list[Candidate]]  # each best first
    finished: list[Output]  # best first
    greedy: Output
    verdict: ReferenceCheck | None = None
    notes: list[str] = field(default_factory=list)
