"""`nlplab mistakes`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from nlplab.console.options import Export, Json, ModelName
from nlplab.engine.messages import _

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nlplab.engine.inspect.confusion import Graded
    from nlplab.engine.runs.models import Model


def register(app: Typer) -> None:
    app.command()(mistakes)


def mistakes(
    model: ModelName = None,
    top: Annotated[int, Option(min=1, max=200, help="How many mistakes to show.")] = 8,
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Show a classifier's or tagger's confusion matrix, scores by class and surest mistakes.

    They are on its dev data. It may be a model of images, or a fine-tuned one.

    Example: nlplab mistakes --model spirals@20
    """
    from rich.console import Group

    from nlplab.console.results import print_result
    from nlplab.console.streams import named_model, say
    from nlplab.engine.labs.finetune.answers import Predicts
    from nlplab.engine.models import excuse
    from nlplab.tui.render.classifier import whole
    from nlplab.tui.render.confusion import CONFUSION, class_scores_picture, confusion_picture
    from nlplab.tui.render.run_figure import origin_notes

    found = named_model(model) if model else named_model(None, "images")
    of_text = bool(found.folder) and not excuse(found, Predicts)
    graded, listing, remarks = _of_texts(found, top) if of_text else _of_images(found, top)
    say(*remarks)
    scores = graded.by_class()
    matrix = whole(confusion_picture(graded))
    picture = Group(CONFUSION, matrix, "", class_scores_picture(scores), "", listing)
    result = {
        "classes": graded.classes,
        "confusion": graded.confusion(),
        "by_class": scores,
        "worst": [graded.describe(row) for row in graded.worst()[:top]],
    }
    origin = map(str, origin_notes(found.name, found.run.config()))
    print_result(picture, result, export, as_json, notes=[*remarks, *origin])


def _of_texts(model: "Model", top: int) -> tuple["Graded", "RenderableType", list[str]]:
    from nlplab.engine.labs.finetune.mistakes import review
    from nlplab.tui.render.confusion import TextMistakes

    found = review(model)
    remarks = [_("{sentence}.", sentence=_(found.about))]
    if found.entities:
        remarks.append(_("The matrix counts words, and the scores whole entities."))
    return found, TextMistakes(found, found.worst()[:top]), remarks


def _of_images(model: "Model", top: int) -> tuple["Graded", "RenderableType", list[str]]:
    from nlplab.engine.errors import InputError
    from nlplab.engine.labs.images.browsing import review
    from nlplab.engine.labs.images.classifier import Classifier
    from nlplab.engine.models import excuse
    from nlplab.tui.render.classifier import mistakes_picture, whole

    if excuse(model, Classifier):
        raise InputError(
            _("{name} is no classifier or tagger that was trained here.", name=model.name)
        )
    found = review(model)
    return found, whole(mistakes_picture(found, found.worst()[:top])), []
