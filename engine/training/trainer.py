"""What a lab gives the driver. No torch in these signatures, so that NumPy labs fit too."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from nlplab.engine.data.intake import Intake, Splits
from nlplab.engine.data.reader import E, Reader
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import RunError
from nlplab.engine.messages import _
from nlplab.engine.runs.data import Scored, training_splits
from nlplab.engine.runs.events import Sample
from nlplab.engine.runs.run import Run
from nlplab.engine.settings import AUTO, Value, key_of

if TYPE_CHECKING:
    from nlplab.engine.checkpoint import Checkpoint
    from nlplab.engine.runs.models import Model

S = TypeVar("S")
V = TypeVar("V", bound=Value)


@dataclass(frozen=True)
class Job(Generic[S]):
    """All that a trainer is built from."""

    settings: S
    data: Source
    seed: int = 0
    device: str = "cpu"  # auto, cpu, cuda or mps
    doing: Callable[[str], None] = lambda _: None  # "reading the treebank": shown while it lasts
    note: Callable[[str], None] = lambda _: None  # "skipped 3 empty rows": kept with the run
    # What a resumed or forked run starts from. The driver loads it; a trainer may look first.
    checkpoint: "Checkpoint | None" = None
    settled: dict[str, Value] = field(default_factory=dict)  # goes into config.json
    run: Run | None = None  # keeps the record of the data

    def read(self, reader: Reader[E]) -> Splits[E]:
        """The data, without its test files."""
        self.doing(_("reading the data"))
        run = self.run
        splits = training_splits(run, reader) if run else Intake(self.data, reader).splits()
        for line in splits.report.summary():
            self.note(line)
        return splits

    def settle(self, name: str, automatic: V) -> V:
        """The setting of that name. If it is auto, it becomes `automatic` for good."""
        given: V | None = getattr(self.settings, name)
        if given is not None and given != AUTO:
            return given
        self.settled[key_of(name)] = automatic
        return automatic


@dataclass(frozen=True)
class StepResult:
    values: dict[str, float]  # "loss", and any other curve; the same keys on every step
    items: int  # words, images or examples: for the throughput


class DevScores(dict[str, float]):
    """Scores on `size` of the `total` dev examples. A sample is always shown with its count."""

    def __init__(
        self, scores: Mapping[str, float], size: int, total: int | None, unit: str
    ) -> None:
        super().__init__(scores)
        self.sample = None if size == total else Sample(size, total, unit)


@dataclass(frozen=True)
class Report:
    """What `eval` found. Scores have lower-case keys and, losses aside, a 0-100 scale."""

    scores: dict[str, float]
    data: str  # "ud-english-ewt, test split"
    synthetic: bool = False
    counts: dict[str, int] = field(default_factory=dict)  # sentences, words, ...
    notes: list[str] = field(default_factory=list)
    trained_on: int | None = None  # how many of the examples; None if that is not known
    unit_names: dict[str, str] = field(default_factory=dict)  # where `_` gives the wrong sense

    def unit_name(self, unit: str) -> str:
        """A key of `counts`, in the user's language."""
        return self.unit_names.get(unit) or _(unit)

    @classmethod
    def of(
        cls,
        scored: Scored[Any],
        scores: dict[str, float],
        counts: dict[str, int],
        notes: Sequence[str] = (),
    ) -> "Report":
        remarks = [*scored.notes, *notes]
        synthetic = scored.source.synthetic
        return cls(scores, scored.about, synthetic, counts, remarks, scored.trained_on)


@dataclass(frozen=True)
class Probing:
    """What an experiment gives one of a lab's probes: a measurement other than `eval`."""

    model: "Model"
    other: "Model"  # the same arm, trained with another seed
    source: Source | None  # None means the data that the model was trained on
    seed: int
    options: Mapping[str, Any]


class Trainer(Protocol):
    # The length of a run that was given no budget (so many epochs, one SVD); None means 60 s.
    planned_steps: int | None

    def step(self, step: int, progress: float) -> StepResult:
        """Take optimiser step number `step` (from 0); `progress` goes from 0 to 1 over the budget.

        Batches and random numbers must depend on the seed and `step` alone. That is what lets
        a resumed run end with the same weights as an unbroken one.
        """

    def evaluate(self, final: bool) -> DevScores:
        """Dev scores, headline first, with "loss". Unless `final`, a quick sample will do."""

    def save(self) -> "Checkpoint": ...

    def load(self, checkpoint: "Checkpoint") -> None:
        """Take over the weights, and the optimiser's state if the checkpoint has it."""


class DeviceError(RunError):
    """The device that `auto` chose cannot do the work."""

    def __init__(self, device: str, cause: Exception) -> None:
        first_line = str(cause).partition("\n")[0][:160]
        super().__init__(
            _("A trial step failed on {device} ({cause})", device=device, cause=first_line)
        )


def build_trainer(make: Callable[[Job[S]], Trainer], job: Job[S]) -> Trainer:
    try:
        return make(job)
    except DeviceError as error:
        job.note(_("{error}, so this run uses the CPU.", error=error))
    job.settled.clear()  # what suited that device may not suit the CPU
    return make(replace(job, device="cpu", note=lambda _text: None))  # the notes have been made


def beside(scores: dict[str, float], baseline: dict[str, float]) -> dict[str, float]:
    """Each score, and after it the baseline's."""
    pairs = (((k, v), (f"baseline_{k}", baseline[k])) for k, v in scores.items())
    return dict(each for pair in pairs for each in pair)
