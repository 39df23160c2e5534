"""How a GPT answers the protocols. Its tokens and sampling need no torch; the rest loads late."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.familiar import in_many_pieces
from nlplab.engine.data.record import Record
from nlplab.engine.data.subwords import MergeStep
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.sampler import Reader, Sampler
from nlplab.engine.errors import InputError
from nlplab.engine.hub.files import opening
from nlplab.engine.inspect.next_token import Induction, Lens, Surprise
from nlplab.engine.inspect.protocols import (
    Generates,
    HasLens,
    Heads,
    Induces,
    KnowsWords,
    Merges,
    Samples,
    Surprises,
)
from nlplab.engine.inspect.recorded import Observed, Recorded
from nlplab.engine.inspect.results import Translation
from nlplab.engine.labs.gpt.lab import GptSettings
from nlplab.engine.labs.gpt.numpy_decoder import NumpyDecoder, NumpyGpt
from nlplab.engine.labs.gpt.prompts import read_prompt
from nlplab.engine.labs.gpt.sizes import Sizes
from nlplab.engine.labs.gpt.vocabulary import END, Vocabulary
from nlplab.engine.messages import N_, _
from nlplab.engine.versions import is_any_replaced

if TYPE_CHECKING:
    from nlplab.engine.decoding.trace import Generation
    from nlplab.engine.labs.gpt.model import Gpt

EXAMPLE = "Once upon a time, there was a little"
EXAMPLE_LENGTH = 40  # characters


class OpenGpt(Recorded, Merges, Generates, Samples, Surprises, HasLens, Induces, KnowsWords):
    lacking = N_("{model} is no GPT.")
    starter = Samples.starter
    stacks = ("decoder",)

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return self.model.load()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        with opening(self.model.label):
            return Vocabulary.from_json(self.checkpoint.meta)

    @cached_property
    def sizes(self) -> Sizes:
        given = self.model.settings(GptSettings)
        sizes = Sizes(given.layers or 0, given.width or 0, given.heads or 0, given.context or 0)
        norms = [w for name, w in self.checkpoint.weights.items() if name.endswith("norm.bias")]
        if not all(sizes) or list(map(len, norms)) != [sizes.width] * (2 * sizes.layers + 1):
            message = _("The sizes in {model}'s config.json do not fit its weights.")
            raise InputError(message.format(model=self.model.name))
        return sizes

    @cached_property
    def network(self) -> "Gpt":
        from nlplab.engine.labs.gpt.model import Gpt, GptShape
        from nlplab.engine.nn.devices import keeping_random_state, load_weights

        with keeping_random_state():
            network = Gpt(GptShape.ours(len(self.vocabulary), self.sizes))
        load_weights(network, self.checkpoint.weights)
        return network.eval().requires_grad_(False)

    def lacks(self, protocol: type) -> bool:
        return protocol is Merges and not self.vocabulary.pieces.spelling.byte_level

    def example(self) -> str:
        """The beginning of some of its training text, which its run keeps."""
        if self.model.is_starter or not self.model.run.data_path.exists():
            return EXAMPLE
        shown = Record.read(self.model.run.data_path).report.examples
        text = shown[len(shown) // 2][0].replace(END, "").strip()
        if self.vocabulary.items:
            return text[: max(1, min(EXAMPLE_LENGTH, len(text) * 2 // 3))]
        line = max(text.splitlines()[:4] or [EXAMPLE], key=len)[:EXAMPLE_LENGTH]
        return line.rpartition(" ")[0] or line[:12]

    def tokenize(self, text: str, side: str = "") -> list[tuple[int, str]]:
        [ids] = self.vocabulary.pieces.ids([text])
        return list(zip(ids, self.vocabulary.pieces.labels(ids), strict=True))

    def unfamiliar(self, text: str) -> list[str]:
        return in_many_pieces(text, lambda word: self.tokenize(f" {word}"))

    def merge_steps(self, text: str, side: str = "") -> list[MergeStep]:
        return self.vocabulary.pieces.spelling.merge_steps(text)

    def label(self, token: int, after: Sequence[int] = ()) -> str:
        return self.vocabulary.pieces.spelling.candidate(token, after)

    def spell(self, tokens: Sequence[int]) -> list[tuple[str, int]]:
        return list(self.vocabulary.pieces.spelling.groups(tokens))

    def translate(
        self, lines: Sequence[str], search: Search
    ) -> tuple[list[Translation], list[str]]:
        from nlplab.engine.inspect.writing import write_lines

        return write_lines(self.generation, lines, search)

    def sampler(self, text: str) -> Sampler:
        vocabulary, context = self.vocabulary, self.sizes.context
        prompt = read_prompt(vocabulary, text, context)
        return Sampler(prompt, self.reader, context, vocabulary.end, vocabulary.pieces.spelling)

    @cached_property
    def _in_numpy(self) -> NumpyGpt:
        return NumpyGpt(self.checkpoint.weights, self.sizes, list(self.vocabulary.unseen))

    def reader(self) -> Reader:
        if self.model.folder and not is_any_replaced():
            return NumpyDecoder(self._in_numpy)
        from nlplab.engine.labs.gpt.writing import reader

        return reader(self.network, self.vocabulary)

    def generation(self, text: str, off: Heads = frozenset()) -> "Generation":
        from nlplab.engine.labs.gpt.writing import generation

        return generation(self.network, self.vocabulary, text, off)

    def observe(self, text: str, second: str | None = None, off: Heads = frozenset()) -> Observed:
        from nlplab.engine.labs.gpt.inside import observe

        return observe(self.network, self.vocabulary, text, second, off)

    def surprise(self, text: str) -> Surprise:
        from nlplab.engine.labs.gpt.inside import surprise_of

        return surprise_of(self.network, self.vocabulary, text)

    def lens(self, text: str) -> Lens:
        from nlplab.engine.labs.gpt.inside import lens_of

        return lens_of(self.network, self.vocabulary, text)

    @cached_property
    def _induction(self) -> Induction:
        from nlplab.engine.labs.gpt.inside import induction_of

        return induction_of(self.network, self.vocabulary)

    def induction(self) -> Induction:
        return self._induction
