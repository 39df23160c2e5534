"""What transformers calls the parts of three architectures, and which our blocks can run."""

from collections.abc import Mapping
from typing import Any

CLASSES = {"gpt2": "GPT2LMHeadModel", "llama": "LlamaForCausalLM", "gpt_neox": "GPTNeoXForCausalLM"}

# Their modules and ours. Those in capitals must be rearranged first.
NAMES = {
    "gpt2": {
        "wte": "embedding",
        "wpe": "position_embedding",
        "ln_1": "self_attention.norm",
        "attn.c_attn": "QKV",
        "attn.c_proj": "self_attention.layer.output",
        "ln_2": "feed_forward.norm",
        "mlp.c_fc": "feed_forward.layer.widen",
        "mlp.c_proj": "feed_forward.layer.output",
        "ln_f": "stack.norm",
        "lm_head": "unembedding",
    },
    "llama": {
        "embed_tokens": "embedding",
        "input_layernorm": "self_attention.norm",
        "self_attn.q_proj": "Q",
        "self_attn.k_proj": "K",
        "self_attn.v_proj": "V",
        "self_attn.o_proj": "self_attention.layer.output",
        "post_attention_layernorm": "feed_forward.norm",
        "mlp.gate_proj": "GATE",
        "mlp.up_proj": "UP",
        "mlp.down_proj": "feed_forward.layer.output",
        "norm": "stack.norm",
        "lm_head": "unembedding",
    },
    "gpt_neox": {
        "embed_in": "embedding",
        "input_layernorm": "self_attention.norm",
        "attention.query_key_value": "QKV",
        "attention.dense": "self_attention.layer.output",
        "post_attention_layernorm": "feed_forward.norm",
        "mlp.dense_h_to_4h": "feed_forward.layer.widen",
        "mlp.dense_4h_to_h": "feed_forward.layer.output",
        "final_layer_norm": "stack.norm",
        "lm_head": "unembedding",
        "embed_out": "unembedding",
    },
}

# In config.json: the width, heads, layers, context, inner width, norms' epsilon and activation.
_GPT2 = ("n_embd", "n_head", "n_layer", "n_positions", "n_inner")
_LATER = ("hidden_size", "num_attention_heads", "num_hidden_layers", "max_position_embeddings")
SIZES = {
    "gpt2": (*_GPT2, "layer_norm_epsilon", "activation_function"),
    "llama": (*_LATER, "intermediate_size", "rms_norm_eps", "hidden_act"),
    "gpt_neox": (*_LATER, "intermediate_size", "layer_norm_eps", "hidden_act"),
}

_UNGATED = {"relu": "relu", "gelu": "gelu", "gelu_new": "gelu_tanh"}
ACTIVATIONS = {"gpt2": _UNGATED, "gpt_neox": _UNGATED, "llama": {"silu": "swiglu"}}


def rotary_options(config: Mapping[str, Any]) -> dict[str, Any]:
    """As transformers 5 names them, whichever version saved the model."""
    older = {
        "rope_theta": config.get("rope_theta") or config.get("rotary_emb_base") or 10_000,
        "rope_type": "scaled" if config.get("rope_scaling") else "default",
        "partial_rotary_factor": config.get("rotary_pct", 0.25),  # only GPT-NeoX reads it
    }
    return older | dict(config.get("rope_parameters") or {})


def fits_our_blocks(config: Mapping[str, Any]) -> bool:
    """Any other model, or variant of these, is run by transformers."""
    kind = str(config.get("model_type"))
    if kind not in CLASSES or config.get("architectures") != [CLASSES[kind]]:
        return False
    width, heads, layers, context, _, epsilon, activation = map(config.get, SIZES[kind])
    if not (width and heads and layers and context and epsilon and activation in ACTIVATIONS[kind]):
        return False
    if config.get("quantization_config") or config.get("add_cross_attention"):
        return False
    if kind == "gpt2":
        rescaled = config.get("scale_attn_by_inverse_layer_idx")
        return bool(config.get("scale_attn_weights", True) and not rescaled)
    rotary = rotary_options(config)
    if kind == "llama":
        plain = config.get("head_dim") in (None, width // heads)
    else:
        in_turn = not config.get("use_parallel_residual", True)
        plain = in_turn and rotary["partial_rotary_factor"] == 1
    return bool(plain and rotary["rope_type"] == "default")
