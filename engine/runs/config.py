"""config.json: everything that decides what a run computes."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.errors import InputError
from nlplab.engine.files import reason, write_atomically
from nlplab.engine.messages import _, ngettext
from nlplab.engine.settings import AUTO, Value
from nlplab.engine.stand_ins import Credit

FORMAT = 2
# Format 1 wrote these numbers for "auto". Any negative number stood for -1.
FORMAT_1_AUTO = {
    "finetune": {"rate": 0, "batch_tokens": 0, "dropout": -1, "score_examples": 0},
    "images": {"rate": 0, "init_std": 0, "l2": -1, "epochs": 0},
    "vectors": {"min_count": 0, "epochs": 0},
}
TRACKED = "tracked"  # in place of a lab, where the user's own loop logs the numbers
DEFAULT_SECONDS = 60.0
DEVICES = ("auto", "cpu", "cuda", "mps")
# What runs did before there was a setting for it, where that now has another default.
BEFORE_THE_SETTING: dict[str, dict[str, Value]] = {
    "finetune": {"tuning": "full", "precision": "float32"},
    "parser": {
        "transitions": "arc-hybrid",
        "residual": False,
        "momentum": 0.9,
        "embedding_boost": 4.0,
    },
    "bert": {"ease_in": 0},
    "translator": {"precision": "float32"},
}


@dataclass(frozen=True)
class Budget:
    """Seconds or steps, counted from where the run stood when it was given this budget."""

    seconds: float | None = None
    steps: int | None = None
    from_seconds: float = 0.0
    from_step: int = 0

    def __post_init__(self) -> None:
        if self.seconds is not None and self.steps is not None:
            raise InputError(_("Give --seconds or --steps, not both."))
        if self.seconds is not None and not 0 < self.seconds < 1e8:
            raise InputError(_("--seconds must be above 0 and below 100,000,000."))
        if self.steps is not None and self.steps < 1:
            raise InputError(_("--steps must be at least 1."))

    @property
    def given(self) -> bool:
        return self.seconds is not None or self.steps is not None

    def progress(self, step: int, seconds: float) -> float:
        if self.steps is not None:
            return (step - self.from_step) / self.steps
        return (seconds - self.from_seconds) / (self.seconds or DEFAULT_SECONDS)

    def __str__(self) -> str:
        if self.steps is not None:
            return ngettext("{count:,} step", "{count:,} steps", self.steps)
        return _("{seconds:g} s", seconds=self.seconds or DEFAULT_SECONDS)


@dataclass(frozen=True)
class Config:
    lab: str
    settings: dict[str, Value]
    data: str = DEMO  # a catalogue name or an absolute path
    encoding: str = "utf-8"
    budget: Budget = field(default_factory=Budget)
    seed: int = 0
    threads: int = 1
    device: str = "auto"
    created: float = 0.0
    parent: str | None = None  # RUN@STEP, for a fork
    own_code: tuple[Credit, ...] = ()  # a learner's functions that have had a part in it
    format: int = FORMAT  # of the file that this was read from

    @property
    def source(self) -> Source:
        return Source(self.data, self.encoding)

    @property
    def tracked(self) -> bool:
        return self.lab == TRACKED

    def write(self, path: Path) -> None:
        stored = asdict(self) | {"format": FORMAT}
        write_atomically(path, json.dumps(stored, indent=2).encode(), durable=True)

    @classmethod
    def read(cls, path: Path) -> "Config":
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                message = _(
                    "{folder} has format {stored} and this nlplab reads up to {newest}. Upgrade "
                    "nlplab to open it."
                )
                raise InputError(
                    message.format(folder=path.parent, stored=stored["format"], newest=FORMAT)
                )
            own_code = tuple(Credit(**each) for each in stored.get("own_code", ()))
            config = cls(**stored | {"budget": Budget(**stored["budget"]), "own_code": own_code})
            for credit in own_code:
                check_types(credit, function=str, file=str, sha256=str)
            check_types(config, lab=str, settings=dict, data=str, seed=int, created=int | float)
            if any(isinstance(value, list | dict) for value in config.settings.values()):
                raise TypeError(_("a setting has the wrong type"))
            check_types(config, encoding=str, threads=int, device=str, parent=str | None)
            if config.format == 1:
                _spell_auto(config.lab, config.settings)
            for key, value in BEFORE_THE_SETTING.get(config.lab, {}).items():
                config.settings.setdefault(key, value)
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(
                _("{path} is damaged or missing: {reason}", path=path, reason=reason(error))
            ) from None
        return config


def _spell_auto(lab: str, settings: dict[str, Value]) -> None:
    for key, number in FORMAT_1_AUTO.get(lab, {}).items():
        value = settings.get(key)
        if isinstance(value, int | float) and (value < 0 or value == number):
            settings[key] = AUTO


def check_types(record: object, **kinds: object) -> None:
    for name, kind in kinds.items():
        if not isinstance(getattr(record, name), kind):  # type: ignore[arg-type]
            raise TypeError(_("'{name}' has the wrong type", name=name))
