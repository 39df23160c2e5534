"""What a model's generation_config.json lets it write, applied by transformers' own processors.

The kind of search (beams, length penalty, sampling) is the user's to choose, so that is not read.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from torch import Tensor

from nlplab.engine.errors import InputError
from nlplab.engine.hub.wrapped import generation_config
from nlplab.engine.messages import _

CONTINUATION = 10  # tokens that GPT-2 adds: it seldom ends by itself
# These reweigh the raw scores. The rest only force or forbid, and leave other probabilities alone.
REWEIGHING = (
    "sequence_bias",
    "encoder_repetition_penalty",
    "repetition_penalty",
    "exponential_decay_length_penalty",
)
# These say nothing about what may be written.
NO_RULES = {"_from_model_config", "transformers_version", "use_cache"}
NO_RULES |= {"output_attentions", "output_hidden_states"}
NO_RULES |= {"bos_token_id", "eos_token_id", "pad_token_id"}
NO_RULES |= {"num_beams", "length_penalty", "do_sample", "temperature", "top_k", "top_p"}

Processor = Callable[[Tensor, Tensor], Tensor]  # (tokens so far, scores) -> scores


def has_rules(folder: Path) -> bool:
    config = generation_config(folder)
    given = {name for name, value in config.to_diff_dict().items() if value is not None}
    return not given <= NO_RULES or len(_listed(config.eos_token_id)) > 1


class Rules:
    """For one input. `begun` is what the decoder has read before it writes anything."""

    def __init__(self, model: Any, prompt: list[int], positions: int) -> None:
        self.config = config = model.generation_config
        self.prompt, self.continues = prompt, not model.config.is_encoder_decoder
        self.ends = _listed(config.eos_token_id) or _listed(model.config.eos_token_id)
        start = _listed(config.decoder_start_token_id) or _listed(config.bos_token_id)
        self.begun = prompt if self.continues else start[:1]
        if not (self.ends and self.begun):
            raise InputError(
                _("This model's config.json names no token to start or end its output.")
            )
        if positions <= len(self.begun):
            message = _("The text fills all {positions:,} positions, and leaves none to write.")
            raise InputError(message.format(positions=positions))
        self.forced = _listed(config.forced_bos_token_id) if len(self.begun) == 1 else []
        self.most = config.max_new_tokens or max(0, (config.max_length or 0) - len(self.begun))
        self.limit = min(self._usual_limit(), positions - len(self.begun))
        self.processors = self._processors()

    def _usual_limit(self) -> int:
        """Short, since every step is drawn, unless the model must write at length."""
        short = CONTINUATION if self.continues else 2 * len(self.prompt) + 10
        least = self.config.min_new_tokens or (self.config.min_length or 0) - len(self.begun)
        if least > 0:
            return int(self.most or least + short)
        return int(min(self.most or short, short))

    def _processors(self) -> dict[str, Processor]:
        """By setting, in transformers' order."""
        config, ends, begun = self.config, self.ends, len(self.begun)
        prompt = torch.tensor([self.prompt])
        makers: dict[str, Callable[[Any], Processor]] = {
            "sequence_bias": hf.SequenceBiasLogitsProcessor,
            "encoder_repetition_penalty": lambda penalty: _by_row(
                hf.EncoderRepetitionPenaltyLogitsProcessor(penalty, prompt)
            ),
            "repetition_penalty": hf.RepetitionPenaltyLogitsProcessor,
            "no_repeat_ngram_size": hf.NoRepeatNGramLogitsProcessor,
            "encoder_no_repeat_ngram_size": lambda size: _by_row(
                hf.EncoderNoRepeatNGramLogitsProcessor(size, prompt)
            ),
            "bad_words_ids": lambda words: hf.NoBadWordsLogitsProcessor(words, ends),
            "min_length": lambda least: hf.MinLengthLogitsProcessor(least, ends),
            "min_new_tokens": lambda least: hf.MinLengthLogitsProcessor(begun + least, ends),
            "forced_bos_token_id": hf.ForcedBOSTokenLogitsProcessor,
            "forced_eos_token_id": lambda end: hf.ForcedEOSTokenLogitsProcessor(
                begun + self.most, end
            ),
            "exponential_decay_length_penalty": lambda decay: hf.ExponentialDecayLengthPenalty(
                decay, ends, begun
            ),
            "suppress_tokens": hf.SuppressTokensLogitsProcessor,
            "begin_suppress_tokens": lambda tokens: hf.SuppressTokensAtBeginLogitsProcessor(
                tokens, begun + len(self.forced)
            ),
        }
        values = config.to_dict()
        if config.min_new_tokens:  # it overrides
            values["min_length"] = None
        return {name: make(values[name]) for name, make in makers.items() if _is_set(name, values)}

    def log_probabilities(self, tokens: Tensor, scores: Tensor) -> Tensor:
        """Of the next token, from (rows, length) and the model's scores (rows, vocabulary)."""
        for name, process in self.processors.items():
            if name in REWEIGHING:
                scores = process(tokens, scores)
        scores = scores.log_softmax(-1)
        for name, process in self.processors.items():
            if name not in REWEIGHING:
                scores = process(tokens, scores)
        # The search knows one end token, so that stands for the likeliest of them.
        ending = scores[:, self.ends].amax(-1)
        scores[:, self.ends] = -torch.inf
        scores[:, self.ends[0]] = ending
        return scores


def _listed(tokens: int | list[int] | None) -> list[int]:
    return [tokens] if isinstance(tokens, int) else list(tokens or ())


def _is_set(name: str, values: dict[str, Any]) -> bool:
    if name.endswith("token_id"):  # 0 is a token like any other
        return values.get(name) is not None
    return bool(values.get(name)) and not (name.endswith("penalty") and values[name] == 1)


def _by_row(process: Processor) -> Processor:
    """For a processor that expects a copy of the input for each row."""
    return lambda tokens, scores: torch.cat(list(map(process, tokens[:, None], scores[:, None])))
