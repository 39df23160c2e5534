"""`nlplab generate`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Prompt
from nlplab.engine.inspect.protocols import Samples

if TYPE_CHECKING:
    from nlplab.engine.decoding.sampler import Sampler
    from nlplab.engine.decoding.sampling import Sampled, Sampling

CANDIDATES = 10  # of each step, in JSON


def register(app: Typer) -> None:
    app.command()(generate)


def generate(
    text: Prompt = None,
    model: ModelName = None,
    length: Annotated[int, Option(help="New tokens, unless the model ends sooner.")] = 200,
    temperature: Annotated[float, Option(help="Lower is safer, and 0 is greedy.")] = 0.8,
    top_k: Annotated[int, Option(help="Draw from only so many tokens. 0: all.")] = 0,
    top_p: Annotated[
        float, Option(help="Draw from the fewest tokens that have this much probability.")
    ] = 1.0,
    seed: Annotated[int, Option(help="Decides the random numbers.")] = 0,
    trace: Annotated[
        bool, Option("--trace", help="Show each step's distribution and random number.")
    ] = False,
    file: File = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Continue a text with a GPT, a token at a time. Prints the prompt and its continuation.

    Example: nlplab generate "Once upon a time" --seed 3
    """
    from nlplab.console import streams
    from nlplab.console.inside import asked_model, read_prompt
    from nlplab.engine.decoding.sampler import check_length
    from nlplab.engine.decoding.sampling import Sampling

    sampling, traced = Sampling(temperature, top_k, top_p, seed), trace or export is not None
    check_length(length, traced)
    prompt = read_prompt(text, file, encoding)
    writer = asked_model(model, Samples, prompt)
    sampler = writer.sampler(prompt)
    if not (traced or as_json):
        _print_as_it_writes(sampler, sampling, length)
        return
    sampled = sampler.sample(sampling, length, trace=traced)
    streams.say(*sampled.notes)
    if export or not as_json:
        from nlplab.tui.render.reels import sampling_reel
        from nlplab.tui.render.sampling import whole_trace

        picture = whole_trace(sampled, writer.label)
        streams.save_picture(picture, export, sampling_reel(sampled, writer))
    whole = sampled.prompt + sampled.continuation
    if as_json:
        about = {"model": writer.model.label, "text": whole} | vars(sampled)
        del about["draws"]
        streams.print_json(about | {"steps": _steps(sampled, writer)} if trace else about)
        return
    if trace:
        streams.print_picture(picture)
    streams.print_text(f"{whole}\n")


def _print_as_it_writes(sampler: "Sampler", sampling: "Sampling", length: int) -> None:
    from nlplab.console.streams import print_text, say

    def show(text: str) -> None:
        print_text(text)
        sys.stdout.flush()

    say(*sampler.prompt.notes)
    show(sampler.prompt.text)
    sampled = sampler.sample(sampling, length, show=show)
    show("\n")
    say(*(note for note in sampled.notes if note not in sampler.prompt.notes))


def _steps(sampled: "Sampled", writer: Samples) -> list[dict[str, Any]]:
    """The likeliest candidates of each step, and the one drawn wherever it stood."""
    from nlplab.engine.decoding.sampling import distribution

    steps = []
    for index, draw in enumerate(sampled.draws):
        found, before = distribution(draw.logits, sampled.sampling), sampled.tokens[:index]
        ranks = sorted({*range(min(CANDIDATES, len(found.tokens))), found.rank_of(draw.token)})
        candidates = [
            {stage: column[rank] for stage, column in vars(found).items() if stage != "tokens"}
            | {"token": found.tokens[rank], "label": writer.label(int(found.tokens[rank]), before)}
            for rank in ranks
        ]
        own = {"token": draw.token, "label": draw.label, "random_number": draw.random_number}
        steps.append(own | {"candidates": candidates})
    return steps
