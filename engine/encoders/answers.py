"""How any encoder answers the protocols. Its weights, and torch, load with the first question."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from nlplab.engine.data.familiar import in_many_pieces
from nlplab.engine.data.language import split_pair
from nlplab.engine.data.pieces import HubPieces, OwnPieces, Pieces
from nlplab.engine.data.subwords import MergeStep
from nlplab.engine.data.treebank import Tree
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.sampler import Sampler
from nlplab.engine.encoders.samples import Uses, samples
from nlplab.engine.encoders.vocabulary import pieces_of
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.inspect.protocols import (
    FillsMasks,
    Generates,
    Heads,
    KnowsWords,
    Merges,
    Samples,
    SwitchesHeads,
    Translates,
    Walks,
)
from nlplab.engine.inspect.reading import TYPED_MASK, Input, Masked, fold
from nlplab.engine.inspect.recorded import Observed, Recorded
from nlplab.engine.inspect.results import Filled, HeadScores, Senses, Translation
from nlplab.engine.messages import N_

if TYPE_CHECKING:
    from nlplab.engine.decoding.trace import Generation
    from nlplab.engine.encoders.opening import Opened


class OpenEncoder(Recorded, FillsMasks, Merges, KnowsWords):
    lacking = N_("{model} is no BERT or model like it.")
    stacks = ("encoder",)

    @cached_property
    def opened(self) -> "Opened":
        from nlplab.engine.encoders.opening import open_fresh

        return open_fresh(self.model)

    @cached_property
    def pieces(self) -> Pieces:
        return self.opened.pieces if "opened" in vars(self) else pieces_of(self.model)

    def lacks(self, protocol: type) -> bool:
        if protocol in (SwitchesHeads, Walks):
            return not self.opened.has_our_blocks
        if protocol is Merges:
            return not isinstance(self.pieces, OwnPieces)
        return protocol is FillsMasks and not self.opened.fills_masks

    @property
    def is_chinese(self) -> bool:
        return self.pieces.is_chinese

    @property
    def prompts(self) -> dict[str, str]:
        """Example texts that suit it: a `sentence`, and a word for `senses`."""
        return dict(samples()["prompts"]["zh" if self.is_chinese else "en"])

    def example(self) -> str:
        return self.prompts["sentence"]

    def tokenize(self, text: str, side: str = "") -> list[tuple[int, str]]:
        [ids] = self.pieces.ids([fold(self.pieces, text)])
        return list(zip(ids, self.pieces.labels(ids), strict=True))

    def unfamiliar(self, text: str) -> list[str]:
        return in_many_pieces(" ".join(split_pair(TYPED_MASK.sub(" ", text))), self.tokenize)

    def merge_steps(self, text: str, side: str = "") -> list[MergeStep]:
        """[MASK] and [SEP] are tokens from the start: no merge builds them."""
        assert isinstance(self.pieces, OwnPieces)
        words = TYPED_MASK.sub(" ", " ".join(split_pair(text))).split()
        return self.pieces.subwords.merge_steps(fold(self.pieces, " ".join(words)))

    def read(self, text: str, second: str | None = None) -> Input:
        return self.opened.read(text, second)

    def observe(self, text: str, second: str | None = None, off: Heads = frozenset()) -> Observed:
        from nlplab.engine.encoders.inside import observe

        return observe(self.opened, self.read(text, second), off)

    def attention(
        self, text: str, second: str | None = None, off: Heads = frozenset()
    ) -> Attention:
        from nlplab.engine.encoders.inside import reported_attention

        if self.opened.has_our_blocks:
            return super().attention(text, second, off)
        return reported_attention(self.opened, self.read(text, second))

    def read_masked(self, text: str, hide: int | None = None) -> Masked:
        from nlplab.engine.encoders.filling import read_masked

        return read_masked(self.opened, text, hide)

    def fill_all(self, texts: Sequence[Masked], top: int = 5) -> list[Filled]:
        from nlplab.engine.encoders.filling import fill_masks

        return fill_masks(self.opened, texts, top)

    def fill_held_out(self) -> tuple[list[Filled], str]:
        from nlplab.engine.encoders.filling import fill_held_out

        return fill_held_out(self.opened, self.model)

    def senses(self, uses: Uses) -> Senses:
        from nlplab.engine.encoders.senses import compare_senses

        return compare_senses(self.opened, uses)

    def head_scores(self, trees: Sequence[Tree], operations: float) -> HeadScores:
        from nlplab.engine.encoders.syntax import score_heads

        return score_heads(self.opened, trees, operations)


class OpenPublished(OpenEncoder, Generates, Samples):
    """It may be of GPT-2's kind or of T5's, and then it also writes."""

    def lacks(self, protocol: type) -> bool:
        if protocol in (Generates, Translates):
            return not self.opened.writes
        if protocol is Samples:
            return not self.opened.continues
        return super().lacks(protocol)

    @property
    def prompts(self) -> dict[str, str]:
        if self.opened.writes and not self.is_chinese:
            return dict(samples()["prompts"][self.opened.encoder.kind])
        return super().prompts

    def generation(self, text: str, off: Heads = frozenset()) -> "Generation":
        from nlplab.engine.encoders.inside import generation

        return generation(self.opened, self.read(text))

    def translate(
        self, lines: Sequence[str], search: Search
    ) -> tuple[list[Translation], list[str]]:
        from nlplab.engine.inspect.writing import write_lines

        return write_lines(self.generation, lines, search)

    def sampler(self, text: str) -> Sampler:
        from nlplab.engine.encoders.inside import sampler

        return sampler(self.opened, text)

    def label(self, token: int, after: Sequence[int] = ()) -> str:
        assert isinstance(self.pieces, HubPieces)
        return self.pieces.spelling.candidate(token, after)

    def spell(self, tokens: Sequence[int]) -> list[tuple[str, int]]:
        assert isinstance(self.pieces, HubPieces)
        return list(self.pieces.spelling.groups(tokens))
