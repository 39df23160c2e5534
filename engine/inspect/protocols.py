"""What a model can be asked. A command or a view states the protocol that it needs.

A lab's `answers.py` has one class that derives from those its models answer. Nothing here loads
torch: that waits until a question needs it.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol, runtime_checkable

from nlplab.engine.messages import N_
from nlplab.engine.runs.models import Model

if TYPE_CHECKING:
    from nlplab.engine.data.subwords import MergeStep
    from nlplab.engine.decoding.results import Search
    from nlplab.engine.decoding.sampler import Sampler
    from nlplab.engine.decoding.sampling import Sampled, Sampling
    from nlplab.engine.decoding.trace import Generation
    from nlplab.engine.inspect.attention_map import Attention, Floats
    from nlplab.engine.inspect.memory import Memory
    from nlplab.engine.inspect.next_token import Induction, Lens, Surprise
    from nlplab.engine.inspect.reading import Masked
    from nlplab.engine.inspect.results import Filled, Translation, Walk

Head = tuple[str, int, int]  # the kind of attention, the layer and the head, from 0
Heads = frozenset[Head]


class OpenModel:
    lacking: ClassVar[str] = N_("{model} cannot do this.")  # of a model without this protocol
    starter: ClassVar[str] = "translator-zh-en"  # or its sibling for the script, if none is named

    def __init__(self, model: Model) -> None:
        self.model = model

    def lacks(self, protocol: type) -> bool:
        """Whether this one lacks what others of its class have, as an LSTM lacks blocks."""
        return False

    def example(self) -> str:
        """A text that suits it, to show until the user types one."""
        return ""


class KnowsWords(ABC):
    @abstractmethod
    def unfamiliar(self, text: str) -> list[str]:
        """The words, as typed, that it never or hardly saw in training. It needs no torch."""


class Tokenizes(OpenModel, ABC):
    lacking = N_("{model} has no subwords.")

    @abstractmethod
    def tokenize(self, text: str, side: str = "") -> list[tuple[int, str]]:
        """Each piece's number and spelling."""

    def side_for(self, text: str) -> str:
        """Which of its vocabularies suits the text, if it has two: `source` or `target`."""
        return ""


class Merges(Tokenizes):
    lacking = N_("{model} has no merges that can be shown.")

    @abstractmethod
    def merge_steps(self, text: str, side: str = "") -> "list[MergeStep]": ...


class Attends(OpenModel, ABC):
    lacking = N_("{model} has no attention.")

    @abstractmethod
    def attention(self, text: str, second: str | None = None) -> "Attention":
        """`second` is the other sentence of a pair, or an output to force."""


class SwitchesHeads(Attends):
    lacking = N_("{model} has no heads that can be switched off.")

    @abstractmethod
    def attention(
        self, text: str, second: str | None = None, off: Heads = frozenset()
    ) -> "Attention": ...


class Walks(OpenModel, ABC):
    lacking = N_("{model} has no Transformer blocks to walk through.")
    stacks: tuple[str, ...]  # decoder, encoder or both; the one to show first comes first

    @abstractmethod
    def walk(self, text: str, stack: str, layer: int, head: int, token: int) -> "Walk":
        """`layer`, `head` and `token` count from 0, and go round."""


class HasPositions(OpenModel, ABC):
    lacking = N_("{model} has no positional encoding to show. A Transformer translator has.")

    @abstractmethod
    def positions(self, text: str) -> "Attention": ...


class HasGates(OpenModel, ABC):
    lacking = N_("{model} has no gates. An LSTM translator has, such as translator-zh-en-lstm.")
    starter = "translator-zh-en-lstm"

    @abstractmethod
    def gates(self, text: str) -> "Attention": ...

    @abstractmethod
    def memories(self, text: str) -> "list[Memory]":
        """One for each LSTM that reads from left to right."""


class Translates(OpenModel, ABC):
    lacking = N_(
        "{model} does not write text. A translator does, and so does hf:distilbert/distilgpt2."
    )

    @abstractmethod
    def translate(
        self, lines: Sequence[str], search: "Search"
    ) -> "tuple[list[Translation], list[str]]":
        """An output for each line, and notes for the user."""


class Generates(Translates):
    lacking = N_("{model} does not write a token at a time, so it has no beam search.")

    @abstractmethod
    def generation(self, text: str, off: Heads = frozenset()) -> "Generation":
        """`off` is for a model that also switches heads. `writing.write_lines` translates by it."""


class Samples(OpenModel, ABC):
    lacking = N_(
        "{model} does not continue a text. A GPT does, and so does hf:distilbert/distilgpt2."
    )
    starter = "gpt-stories"

    @abstractmethod
    def sampler(self, text: str) -> "Sampler":
        """Ready to continue the text."""

    def sample(
        self,
        text: str,
        sampling: "Sampling",
        length: int,
        chosen: Sequence[int] = (),
        trace: bool = False,
    ) -> "Sampled":
        return self.sampler(text).sample(sampling, length, chosen, trace)

    @abstractmethod
    def label(self, token: int, after: Sequence[int] = ()) -> str:
        """How to show a candidate that would come `after` those new tokens. It needs no torch."""

    @abstractmethod
    def spell(self, tokens: Sequence[int]) -> list[tuple[str, int]]:
        """The shortest runs of them that split no character: each one's text and length."""


class Surprises(OpenModel, ABC):
    lacking = N_("{model} does not predict the next token, so nothing surprises it. A GPT does.")
    starter = Samples.starter

    @abstractmethod
    def surprise(self, text: str) -> "Surprise": ...


class HasLens(OpenModel, ABC):
    lacking = N_("{model} has no logit lens. A GPT has, and so has hf:distilbert/distilgpt2.")
    starter = Samples.starter

    @abstractmethod
    def lens(self, text: str) -> "Lens": ...


class Induces(OpenModel, ABC):
    lacking = N_("{model} has no heads to give induction scores to. A GPT has.")
    starter = Samples.starter

    @abstractmethod
    def induction(self) -> "Induction": ...


class FillsMasks(OpenModel, ABC):
    lacking = N_("{model} has no head that fills in masks.")
    starter = "bert-en"

    @abstractmethod
    def read_masked(self, text: str, hide: int | None = None) -> "Masked":
        """If the text has no [MASK], piece `hide` becomes one."""

    @abstractmethod
    def fill_all(self, texts: "Sequence[Masked]", top: int = 5) -> "list[Filled]":
        """The `top` candidates for each mask. Many texts at once are several times faster."""

    def fill(self, text: str, top: int = 5, hide: int | None = None) -> "Filled":
        return self.fill_all([self.read_masked(text, hide)], top)[0]

    @abstractmethod
    def fill_held_out(self) -> "tuple[list[Filled], str]":
        """The same sentences and gaps at every checkpoint, and where they come from."""


@runtime_checkable
class HasWordVectors(Protocol):
    words: list[str]  # the commonest first
    units: "Floats"  # a vector of length 1 for each
