"""The images lab's entry in the catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass

from nlplab.engine.labs import Lab
from nlplab.engine.messages import N_, _
from nlplab.engine.settings import Value, automatic, setting

CLASSIC_STEPS = 10_000
CLASSIC: dict[str, Value] = {
    "hidden": 100,
    "init_std": 1e-4,
    "learning_rate": 1e-3,
    "decay": 0.95,
    "anneal": False,
    "momentum": 0.0,
    "l2": 5e-6,
    "batch": 200,
    "preprocess": "mean",
    "augment": "none",
}


@dataclass(frozen=True)
class ImageSettings:
    preset: str = setting(
        "best",
        _("classic: the course's values for every setting not given, and 10,000 steps."),
        choices=("best", "classic"),
        shape=True,
    )
    hidden: int = setting(1000, _("Hidden units."), low=1, high=100_000, shape=True)
    preprocess: str = setting(
        "whiten",
        _("Nothing, subtract the mean, standardise, or also decorrelate. Fitted on train only."),
        choices=("none", "mean", "standardise", "whiten"),
        shape=True,
    )
    components: int = setting(
        200, _("whiten: how many principal components to keep."), low=1, high=4096, shape=True
    )
    init_std: float | None = automatic(
        float,
        _("Spread of the first weights. auto suits it to the layers' sizes."),
        low=0,
        high=1e6,
        shape=True,
    )
    learning_rate: float | None = automatic(
        float, _("Learning rate. auto suits it to the inputs' size."), low=0, high=1e30, also_auto=0
    )
    decay: float = setting(
        1.0, _("Each epoch multiplies the learning rate by this."), low=0, high=1
    )
    anneal: bool = setting(True, _("Warm the learning rate up, then lower it to zero."))
    momentum: float = setting(0.9, _("Share of the last step that is kept."), low=0, high=0.999)
    l2: float | None = automatic(
        float,
        _("The loss adds this times the squared weights. auto: 5e-4, or 2e-5 for 2-D data."),
        low=0,
        high=1e6,
        also_auto=-1,
    )
    batch: int = setting(200, _("Examples in one step."), low=1, high=100_000)
    epochs: int | None = automatic(
        int,
        _("Exactly so many passes, with no time cap."),
        low=1,
        high=1e6,
        also_auto=0,
        length=True,
    )
    augment: str = setting(
        "auto",
        _("Mirror and shift the training images. auto: whichever leaves their classes alone."),
        choices=("auto", "none", "flip", "shift", "both"),
    )
    shift: int = setting(2, _("The longest shift, in pixels."), low=1, high=16)
    demo: str = setting(
        "shapes", _("Which demo data to generate."), choices=("shapes", "spirals"), shape=True
    )
    side: int = setting(
        32, _("Image files are cropped square and scaled to this."), low=4, high=128, shape=True
    )
    label: str = setting(
        "",
        _("The classes: a table's column, by name or number, or a level of folders."),
        shape=True,
        column=True,
    )

    def l2_for(self, shape: list[int]) -> float:
        """A winding boundary in the plane takes large weights, and is hard to overfit."""
        if self.l2 is not None:
            return self.l2
        return 2e-5 if shape == [2] else 5e-4

    @staticmethod
    def presets(given: Mapping[str, Value]) -> dict[str, Value]:
        if given.get("preset") == "classic":
            return CLASSIC
        # Without whitening to shorten the inputs, each hidden unit costs far more time.
        return {} if given.get("preprocess", "whiten") == "whiten" else {"hidden": 300}


LAB = Lab(
    name="images",
    summary=_("A two-layer network in plain NumPy, for images or a table of numbers."),
    example="nlplab train images --data cifar10 --seconds 60",
    settings=ImageSettings,
    reader="nlplab.engine.labs.images.data:ImageReader",
    trainer="nlplab.engine.labs.images.trainer:ImageTrainer",
    opener="nlplab.engine.labs.images.classifier:load_classifier",
    scorer="nlplab.engine.labs.images.scoring:score",
    starter="spirals",
    datasets=("cifar10",),
    unit=N_("examples"),
)
