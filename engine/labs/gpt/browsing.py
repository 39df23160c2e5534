"""What the pane asks of a GPT, and of the other checkpoints of its run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from nlplab.engine.data.record import Record
from nlplab.engine.decoding.results import BeamTrace, Search
from nlplab.engine.decoding.sampling import Sampled, Sampling
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.next_token import Induction
from nlplab.engine.inspect.protocols import Generates, Induces, Samples
from nlplab.engine.labs.gpt.vocabulary import END
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model

T = TypeVar("T")
LENGTH, PUBLISHED_LENGTH, EARLIER_LENGTH = 240, 48, 64  # tokens in a sample
MOST_SAMPLES = 24
ITEM_LENGTH = 40  # characters: shorter examples are shown together
BEAM_WIDTH = 4
STORY = (
    "Once upon a time, there was a little girl named Lily. She had a dog named Biscuit. "
    'One day, Lily and Biscuit went to the park to play with a big red ball.\n"Look!" said Lily. '
    '"There is a volcano in the sandwich!"\nBiscuit was very happy, and they all went home.'
)


def along_run(model: Model, ask: Callable[[Model], T], before: bool = False) -> dict[int, T]:
    """By step, an answer from each checkpoint of its run, or from those `before` it."""
    answers = {}
    for step in model.run.checkpoints() if model.folder else ():
        if step < model.step or not before:
            with suppress(InputError, OSError):  # a run that is training drops some as it goes
                answers[step] = ask(Model.of(model.run, step))
    return answers


def samples(
    model: Samples, text: str, sampling: Sampling, show: Callable[[str], object] | None = None
) -> list[Sampled]:
    """From this seed and the next ones, until there is about a screenful. `show` gets the first."""
    length, wanted = (LENGTH, 3 * LENGTH) if model.model.folder else (PUBLISHED_LENGTH,) * 2
    sampler = model.sampler(text)
    found = [sampler.sample(sampling, length, show=show)]
    while sampling.temperature and len(found) < MOST_SAMPLES:  # greedy samples are all alike
        if sum(len(each.tokens) for each in found) >= wanted:
            break
        found.append(sampler.sample(replace(sampling, seed=sampling.seed + len(found)), length))
    return found


def earlier_samples(model: Model, text: str, sampling: Sampling) -> dict[int, Sampled]:
    return along_run(model, lambda each: _short_sample(each, text, sampling), before=True)


@lru_cache(maxsize=64)
def _short_sample(model: Model, text: str, sampling: Sampling) -> Sampled:
    return open_model(model, Samples).sample(text, sampling, EARLIER_LENGTH)


@lru_cache(maxsize=16)
def beam_of(model: Model, text: str) -> BeamTrace:
    from nlplab.engine.decoding.trace import trace_search

    return trace_search(open_model(model, Generates).generation(text), Search(BEAM_WIDTH))


@lru_cache(maxsize=64)
def induction_at(model: Model) -> Induction:
    return open_model(model, Induces).induction()


def passage(model: Model) -> str:
    """Longer than a prompt: some of a run's training text, or a little story."""
    if model.folder is None or model.is_starter or not model.run.data_path.exists():
        return STORY
    examples = Record.read(model.run.data_path).report.examples
    texts = [cells[0].replace(END, "").strip("\n") for cells in examples]
    longest = max(texts, key=len)
    return (longest if len(longest) > ITEM_LENGTH else "\n".join(texts)).strip() or STORY
