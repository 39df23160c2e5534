"""`nlplab gradcheck`, `knn` and `weights`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from nlplab.console.options import Encoding, Export, Json, ModelName
from nlplab.engine.errors import InputError
from nlplab.engine.messages import Phrase, _

if TYPE_CHECKING:
    from nlplab.engine.labs.images.examples import Labelled

Label = Annotated[str, Option(help="The classes: a table's column, or a level of folders.")]


class Metric(StrEnum):
    L1 = "l1"
    L2 = "l2"


class SplitName(StrEnum):
    DEV = "dev"
    TEST = "test"


def register(app: Typer) -> None:
    for command in (gradcheck, knn, weights):
        app.command()(command)


def gradcheck(
    model: ModelName = None,
    data: Annotated[
        str | None,
        Option(
            help="Check an untrained network on: demo, cifar10, a file, an archive or a folder."
        ),
    ] = None,
    entries: Annotated[int, Option(min=1, help="How many of each parameter to try.")] = 25,
    seed: Annotated[int, Option(min=0, help="Chooses the batch and the entries.")] = 0,
    label: Label = "",
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Check the two-layer network's backward pass against numeric gradients. Status 1 if it fails.

    Example: nlplab gradcheck --data cifar10
    """
    from nlplab.console.results import print_result
    from nlplab.console.streams import named_model
    from nlplab.engine.labs.images.browsing import data_of
    from nlplab.engine.labs.images.classifier import Classifier
    from nlplab.engine.labs.images.gradient_check import check_gradients
    from nlplab.engine.labs.images.lab import ImageSettings
    from nlplab.engine.labs.images.trainer import untrained
    from nlplab.engine.models import open_model
    from nlplab.tui.render.classifier import checks_picture

    if data is None:
        found = named_model(model, "images")
        classifier, labelled = open_model(found, Classifier), data_of(found)
    elif model is None:
        labelled = _load(data, encoding, label, with_test=False)
        classifier, _learning_rate = untrained(
            labelled, ImageSettings(hidden=50, preprocess="standardise"), seed
        )
    else:
        raise InputError(_("Give --model or --data, not both."))
    checks = check_gradients(classifier, labelled.splits["train"], entries, seed)
    passed = all(check.passed for check in checks)
    print_result(checks_picture(checks), {"passed": passed, "parameters": checks}, export, as_json)
    if not passed:
        raise Exit(1)


def knn(
    data: Annotated[str, Option(help="demo, cifar10, a file, an archive or a folder.")] = "demo",
    k: Annotated[int, Option("--k", "-k", min=1, max=500, help="Neighbours that vote.")] = 5,
    metric: Annotated[Metric, Option(case_sensitive=False, help="The distance.")] = Metric.L2,
    split: Annotated[
        SplitName, Option(case_sensitive=False, help="What to score. Choose k on dev.")
    ] = SplitName.TEST,
    limit: Annotated[int | None, Option(min=1, help="Score a random sample of so many.")] = None,
    show: Annotated[int, Option(min=1, help="Whose neighbours to show, counting from 1.")] = 1,
    label: Label = "",
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Score k-nearest neighbours, the baseline for `train images`, and show an image's neighbours.

    Example: nlplab knn --data cifar10 --k 10 --metric l1
    """
    from rich.console import Group
    from rich.text import Text

    from nlplab.console.results import print_result
    from nlplab.engine.data.sources import Source
    from nlplab.engine.labs.images.knn import classify
    from nlplab.engine.runs.data import WHOLE_SPLITS
    from nlplab.tui.render.classifier import neighbours_picture, whole
    from nlplab.tui.render.text import visible

    labelled, source = _load(data, encoding, label, with_test=split == SplitName.TEST), Source(data)
    if split not in labelled.splits:
        split = SplitName.DEV
    train, asked = labelled.splits["train"], labelled.splits[split]
    asked = asked.sample(limit) if limit else asked
    if show > len(asked):
        raise InputError(
            _("--show goes from 1 to {count:,}, the number of examples scored.", count=len(asked))
        )
    k = min(k, len(train))
    found = classify(train, asked.inputs, k, metric)
    accuracy = 100 * float((found.guesses == asked.labels).mean())
    about = Phrase("{data}, {what}", data=source.english_label, what=WHOLE_SPLITS[split])
    names = labelled.classes
    message = _("{k}-NN, {metric}, on {about} ({count:,} examples): accuracy {accuracy:.2f}")
    heading = message.format(
        k=k, metric=metric.upper(), about=_(about), count=len(asked), accuracy=accuracy
    )
    near = zip(found.rows[show - 1], found.distances[show - 1], strict=True)
    result = {"accuracy": accuracy, "k": k, "metric": metric, "examples": len(asked)}
    shown = {
        "label": names[asked.labels[show - 1]],
        "guess": names[found.guesses[show - 1]],
        "neighbours": [{"row": r, "label": names[train.labels[r]], "distance": d} for r, d in near],
    }
    picture = whole(neighbours_picture(labelled, asked, found, show - 1))
    origin = {"data": about, "synthetic": source.synthetic, "shown": shown}
    print_result(Group(Text(visible(heading)), "", picture), result | origin, export, as_json)


def weights(
    model: ModelName = None,
    units: Annotated[int, Option(min=1, max=200, help="How many, the strongest first.")] = 12,
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Draw what an images model's hidden units look for and, for 2-D data, its decision boundary.

    Example: nlplab weights --model spirals@100
    """
    from rich.console import Group

    from nlplab.console.results import print_result
    from nlplab.console.streams import named_model
    from nlplab.engine.labs.images.browsing import plane
    from nlplab.engine.labs.images.classifier import Classifier
    from nlplab.engine.models import open_model
    from nlplab.tui.render.classifier import units_picture, whole
    from nlplab.tui.render.plane import PlanePicture

    found = named_model(model, "images")
    classifier = open_model(found, Classifier)
    strongest = classifier.units_by_strength()[:units]
    parts = [PlanePicture(plane(found), height=22), ""] if classifier.shape == [2] else []
    picture = Group(*parts, whole(units_picture(found, strongest)))  # type: ignore[arg-type]
    result = {"model": found.label, "units": strongest, "weights": classifier.templates(strongest)}
    print_result(picture, result, export, as_json)


def _load(data: str, encoding: str, label: str, with_test: bool) -> "Labelled":
    from nlplab.console.streams import say
    from nlplab.engine.data.intake import Intake
    from nlplab.engine.data.sources import Source
    from nlplab.engine.labs.images.data import ImageReader
    from nlplab.engine.labs.images.lab import ImageSettings

    reader = ImageReader(ImageSettings(label=label))
    splits = Intake(Source.named(data, encoding), reader).splits(with_test=with_test)
    say(*splits.report.summary())
    return reader.arrays(splits)
