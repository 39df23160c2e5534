"""A published GPT answers as ours do, and also what any published model is asked, like senses."""

from functools import cached_property
from typing import TYPE_CHECKING

from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.decoding.sampler import Sampler
from nlplab.engine.encoders.answers import OpenPublished
from nlplab.engine.encoders.samples import samples
from nlplab.engine.hub.files import fetch, opening, read_config, read_json
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.inspect.protocols import FillsMasks, Heads
from nlplab.engine.inspect.recorded import Recorded
from nlplab.engine.labs.gpt.answers import OpenGpt
from nlplab.engine.labs.gpt.sizes import Sizes
from nlplab.engine.labs.gpt.vocabulary import Vocabulary

if TYPE_CHECKING:
    from nlplab.engine.decoding.trace import Generation
    from nlplab.engine.labs.gpt.model import Gpt


class OpenPublishedGpt(OpenGpt, OpenPublished):
    @cached_property
    def vocabulary(self) -> Vocabulary:
        config = read_config(self.model.name)
        config |= read_json(fetch(self.model.name, with_weights=False) / "generation_config.json")
        ends = config.get("eos_token_id")
        end = ends[0] if isinstance(ends, list) else -1 if ends is None else ends
        start = config.get("bos_token_id")
        assert isinstance(self.pieces, HubPieces)
        return Vocabulary(self.pieces, max(0, end) if start is None else start, end)

    @cached_property
    def network(self) -> "Gpt":
        from nlplab.engine.labs.gpt.published import convert

        with opening(self.model.name):
            return convert(fetch(self.model.name))

    @cached_property
    def sizes(self) -> Sizes:
        shape = self.network.shape
        return Sizes(shape.layers, shape.block.width, shape.block.heads, shape.context)

    @cached_property
    def has_rules(self) -> bool:
        """If so it writes in transformers, whose processors apply them."""
        from nlplab.engine.hub.rules import has_rules

        with opening(self.model.name):
            return has_rules(fetch(self.model.name, with_weights=False))

    def lacks(self, protocol: type) -> bool:
        return protocol is FillsMasks or OpenGpt.lacks(self, protocol)

    @property
    def prompts(self) -> dict[str, str]:
        return dict(samples()["prompts"]["ForCausalLM"])

    def example(self) -> str:
        return self.prompts["sentence"]

    def attention(
        self, text: str, second: str | None = None, off: Heads = frozenset()
    ) -> Attention:
        return Recorded.attention(self, text, second, off)

    def generation(self, text: str, off: Heads = frozenset()) -> "Generation":
        writer = OpenPublished if self.has_rules and not off else OpenGpt
        return writer.generation(self, text, off)

    def sampler(self, text: str) -> Sampler:
        writer = OpenPublished if self.has_rules else OpenGpt
        return writer.sampler(self, text)
