"""`nlplab eval MODEL`."""

from typing import Annotated

from typer import Argument, Option, Typer

from nlplab.console.options import Encoding, Json
from nlplab.engine.messages import _, join_list, translate_phrase


def register(app: Typer) -> None:
    app.command("eval")(evaluate)


def evaluate(
    model: Annotated[str, Argument(help="A run, its folder, RUN@STEP, a starter or hf:NAME.")],
    data: Annotated[
        str | None, Option(help="A data set, file or folder. Default: what it was trained on.")
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Score a model: on its test split or held-out examples, or on the whole of a named file.

    Example: nlplab eval parser-en --data ud-english-ewt
    """
    from nlplab.console.streams import named_model, print_json, print_text, say
    from nlplab.engine.data.sources import Source
    from nlplab.engine.models import score_model
    from nlplab.tui.render.text import scores_line

    found = named_model(model)
    source = None if data is None else Source.named(data, encoding)
    report = score_model(found, source)
    say(*report.notes)
    if as_json:
        about = {"model": found.label, "data": report.data, "synthetic": report.synthetic}
        about["trained_on"] = report.trained_on
        print_json(report.scores | report.counts | about)
    else:
        heading = _("{model} on {data}", model=found.label, data=translate_phrase(report.data))
        counts = [
            _("{count:,} {unit}", count=count, unit=report.unit_name(unit))
            for unit, count in report.counts.items()
        ]
        if counts:
            heading = _("{heading} ({counts})", heading=heading, counts=join_list(counts))
        print_text(f"{heading}\n{scores_line(report.scores, decimals=2)}\n")
