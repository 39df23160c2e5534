"""Any other Hugging Face model (RoBERTa, ALBERT, GPT-2, T5, ...), run by transformers itself."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.errors import InputError
from nlplab.engine.hub.files import has_vocabulary, read_json, weights_in
from nlplab.engine.hub.weights import read_weights
from nlplab.engine.messages import _
from nlplab.engine.nn.chosen_states import pick
from nlplab.engine.nn.encoder import (
    BARE,
    CAUSAL,
    MASKED,
    SEQ2SEQ,
    Batch,
    Encoder,
    Shape,
)

# The default attention returns no weights, and a config could name one that is downloaded code.
SAFE = {"trust_remote_code": False, "attn_implementation": "eager", "dtype": torch.float32}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def auto_pieces(folder: Path) -> HubPieces:
    if not has_vocabulary(folder):
        raise InputError(
            _("{folder} has no tokenizer. Save it there with save_pretrained.", folder=folder)
        )
    theirs = transformers.AutoTokenizer.from_pretrained(
        folder, trust_remote_code=False, local_files_only=True
    )
    if not hasattr(theirs, "backend_tokenizer"):
        raise InputError(
            _("{name} cannot say where its pieces are in a text.", name=type(theirs).__name__)
        )
    roles = {role: getattr(theirs, f"{role}_token") for role in ("mask", "unk", "eos")}
    return HubPieces(theirs.backend_tokenizer, {k: str(v) for k, v in roles.items() if v})


def _config(folder: Path) -> Any:
    if read_json(folder / "config.json").get("model_type") not in transformers.CONFIG_MAPPING:
        message = _(
            "transformers does not know the kind of model in {folder}, and code that comes with a "
            "model is never run."
        )
        raise InputError(message.format(folder=folder))
    return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)


def generation_config(folder: Path) -> Any:
    """Older models keep it in config.json."""
    if (folder / "generation_config.json").exists():
        return transformers.GenerationConfig.from_pretrained(folder)
    return transformers.GenerationConfig.from_model_config(read_json(folder / "config.json"))


def pretrained(folder: Path, kind: str) -> tuple[Any, list[str]]:
    """The model as `AutoModel<kind>`, and the weights that its files lack."""
    config, options = _config(folder), {"output_loading_info": True, **SAFE}
    auto = getattr(transformers, f"AutoModel{kind}")
    if weights_in(folder)[0].suffix == ".safetensors":
        model, report = auto.from_pretrained(
            folder, use_safetensors=True, local_files_only=True, **options
        )
    else:  # transformers is never left to open a pickle
        with torch.device("meta"):
            architecture = type(auto.from_config(config, **SAFE))
        model, report = architecture.from_pretrained(
            None, config=config, state_dict=read_weights(folder), **options
        )
        if model.can_generate():
            model.generation_config = generation_config(folder)
    return model, sorted(report["missing_keys"])


def wrap(folder: Path) -> "Wrapped":
    kind = _kind(_config(folder))
    model, missing = pretrained(folder, kind)
    body = {id(each) for each in model.base_model.parameters()}
    named = dict(model.named_parameters(remove_duplicate=False))
    if lacking := [name for name in missing if id(named.get(name)) in body and "pool" not in name]:
        message = _("{folder} lacks some of its weights, such as {weight}.")
        raise InputError(message.format(folder=folder, weight=lacking[0]))
    return Wrapped(model, kind, has_head=not missing)


def _kind(config: Any) -> str:
    if config.is_encoder_decoder:
        return SEQ2SEQ
    if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        return CAUSAL if getattr(config, "is_decoder", False) else MASKED
    return CAUSAL if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING else BARE


def rebuild(stored: dict[str, Any]) -> "Wrapped":
    """From `to_json`, with random weights."""
    config = transformers.AutoConfig.for_model(**stored["config"])
    kind = _kind(config)
    model = getattr(transformers, f"AutoModel{kind}").from_config(config, **SAFE)
    return Wrapped(model, kind, stored["has_head"])


def inputs(batch: Batch, config: Any) -> dict[str, Tensor]:
    attended = torch.ones_like(batch.ids) if batch.padding is None else (~batch.padding).long()
    arguments = {"input_ids": batch.ids, "attention_mask": attended}
    if getattr(config, "type_vocab_size", 0) > 1:
        arguments["token_type_ids"] = batch.segments
    return arguments


def max_tokens(model: Any) -> int:
    limit = getattr(model.config, "max_position_embeddings", None) or 0
    # RoBERTa numbers its positions from after the padding's.
    unused = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1) + 1
    return int(limit - unused) if limit > 0 else 512


class Wrapped(Encoder):
    def __init__(self, model: Any, kind: str, has_head: bool) -> None:
        super().__init__()
        self.model: Any = model
        self.kind, self.has_head = kind, has_head
        config = model.config
        self.shape = Shape(
            self.word_table().num_embeddings,
            *(config.hidden_size, config.num_attention_heads, config.num_hidden_layers),
            feed_forward=getattr(config, "intermediate_size", None) or 4 * config.hidden_size,
            max_tokens=max_tokens(model),
            fills_masks=kind == MASKED and has_head,
        )

    @property
    def body(self) -> Any:
        return self.model.get_encoder() if self.kind == SEQ2SEQ else self.model.base_model

    def forward(self, batch: Batch) -> Tensor:
        states: Tensor = self.body(**inputs(batch, self.model.config)).last_hidden_state
        return states

    def summarise(self, batch: Batch) -> Tensor:
        """With no [CLS], the last token stands for the input: in GPT-2 only it has seen it all."""
        at = torch.zeros_like(batch.ids[:, :1])
        if self.kind in (CAUSAL, SEQ2SEQ):
            at = inputs(batch, None)["attention_mask"].sum(1, keepdim=True) - 1
        return pick(self(batch), at)[:, 0]

    def guess(self, batch: Batch, positions: Tensor) -> Tensor:
        return pick(self.model(**inputs(batch, self.model.config)).logits, positions)

    def inspect(self, batch: Batch) -> tuple[Tensor, Tensor]:
        seen = self.body(
            **inputs(batch, self.model.config), output_hidden_states=True, output_attentions=True
        )
        return torch.stack(seen.hidden_states), torch.stack(seen.attentions)

    def word_table(self) -> nn.Embedding:
        table: nn.Embedding = self.body.get_input_embeddings()
        return table

    def lower_parts(self, layers: int) -> list[nn.Module]:
        stacks = [each for each in self.body.modules() if isinstance(each, nn.ModuleList)]
        if not stacks or len(stacks[0]) != self.shape.layers:
            raise InputError(
                _("This model's layers share their weights: --freeze-layers must be 0.")
            )
        below = [each for each in self.body.children() if isinstance(each, nn.Embedding)]
        below += [self.body.embeddings] if hasattr(self.body, "embeddings") else []
        return [*below, *list(stacks[0])[:layers]]

    def randomise(self) -> None:
        self.model = rebuild(self.to_json()).model

    def to_json(self) -> dict[str, Any]:
        config = {k: v for k, v in self.model.config.to_diff_dict().items() if k[0] != "_"}
        return {"config": config, "has_head": self.has_head}
