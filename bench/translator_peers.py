"""A translator's own weights, loaded into transformers and into CTranslate2."""

import tempfile

import numpy as np
import torch

from nlplab.engine.labs.translator.translator import Translator
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, padded_ids
from nlplab.engine.nn.positions import sinusoids

POSITIONS = 512


class Transformers:
    """M2M100 has our shape: pre-norm blocks, sinusoids, scaled embeddings."""

    def __init__(self, translator: Translator) -> None:
        from transformers import M2M100Config, M2M100ForConditionalGeneration, logging

        logging.set_verbosity_error()
        ours, settings = translator.network, translator.network.settings
        sizes = {"attention_heads": settings.heads, "ffn_dim": settings.feed_forward}
        config = M2M100Config(
            vocab_size=len(ours.target_embedding),
            d_model=settings.width,
            encoder_layers=settings.encoder_layers,
            decoder_layers=settings.decoder_layers,
            **{f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()},
            pad_token_id=PAD,
            bos_token_id=BEGIN,
            eos_token_id=END,
            decoder_start_token_id=BEGIN,
            tie_word_embeddings=False,
        )
        self.model = M2M100ForConditionalGeneration(config).eval()
        self.model.lm_head.weight = ours.target_embedding
        self.model.lm_head.bias = ours.output_bias
        for stack, own, table in (
            (self.model.model.encoder, ours.encoder, ours.source_embedding),
            (self.model.model.decoder, ours.decoder, ours.target_embedding),
        ):
            stack.embed_tokens.weight, stack.layer_norm = table, own.norm
            stack.embed_positions.weights[1 : POSITIONS + 1] = sinusoids(POSITIONS, settings.width)
            for layer, block in zip(stack.layers, own.blocks, strict=True):
                self._attention(layer, "self_attn", block.self_attention)
                if block.cross_attention:
                    self._attention(layer, "encoder_attn", block.cross_attention)
                layer.final_layer_norm = block.feed_forward.norm
                layer.fc1 = block.feed_forward.layer.widen
                layer.fc2 = block.feed_forward.layer.output

    @staticmethod
    def _attention(layer, name, sublayer) -> None:
        setattr(layer, f"{name}_layer_norm", sublayer.norm)
        theirs, ours = getattr(layer, name), sublayer.layer
        theirs.q_proj, theirs.out_proj = ours.query, ours.output
        for part in ("weight", "bias"):
            key, value = getattr(ours.key_value, part).chunk(2)
            getattr(theirs.k_proj, part).data, getattr(theirs.v_proj, part).data = key, value

    @torch.inference_mode()
    def __call__(self, sources, most: int) -> list[list[int]]:
        source = torch.from_numpy(padded_ids(sources))
        rows = self.model.generate(
            input_ids=source,
            attention_mask=source != PAD,
            num_beams=5,
            max_new_tokens=most,
        ).tolist()
        return [[token for token in row if token > END] for row in rows]


class CTranslate2:
    def __init__(self, translator: Translator) -> None:
        import ctranslate2

        ours, settings = translator.network, translator.network.settings
        layers = settings.encoder_layers, settings.decoder_layers
        spec = ctranslate2.specs.TransformerSpec.from_config(layers, settings.heads, pre_norm=True)

        def linear(theirs, *parts) -> None:
            theirs.weight = np.concatenate([part.weight.numpy() for part in parts])
            theirs.bias = np.concatenate([part.bias.numpy() for part in parts])

        def norm(theirs, own) -> None:
            theirs.gamma, theirs.beta = own.weight.numpy(), own.bias.numpy()

        spec.encoder.embeddings[0].weight = ours.source_embedding.numpy()
        spec.decoder.embeddings.weight = ours.target_embedding.numpy()
        spec.decoder.projection.weight = ours.target_embedding.numpy()
        spec.decoder.projection.bias = ours.output_bias.numpy()
        for stack, own in ((spec.encoder, ours.encoder), (spec.decoder, ours.decoder)):
            stack.position_encodings.encodings = sinusoids(POSITIONS, settings.width).numpy()
            norm(stack.layer_norm, own.norm)
            for layer, block in zip(stack.layer, own.blocks, strict=True):
                mine = block.self_attention.layer
                norm(layer.self_attention.layer_norm, block.self_attention.norm)
                linear(layer.self_attention.linear[0], mine.query, mine.key_value)
                linear(layer.self_attention.linear[1], mine.output)
                if cross := block.cross_attention:
                    norm(layer.attention.layer_norm, cross.norm)
                    for theirs, part in zip(
                        layer.attention.linear, cross.layer.children(), strict=True
                    ):
                        linear(theirs, part)
                norm(layer.ffn.layer_norm, block.feed_forward.norm)
                linear(layer.ffn.linear_0, block.feed_forward.layer.widen)
                linear(layer.ffn.linear_1, block.feed_forward.layer.output)
        spec.register_source_vocabulary([str(n) for n in range(len(ours.source_embedding))])
        spec.register_target_vocabulary([str(n) for n in range(len(ours.target_embedding))])
        config = spec.config
        config.unk_token, config.eos_token = str(PAD), str(END)
        config.bos_token = config.decoder_start_token = str(BEGIN)
        spec.validate()
        spec.optimize(quantization="float32")
        with tempfile.TemporaryDirectory() as folder:
            spec.save(folder)
            self.model = ctranslate2.Translator(folder, intra_threads=1, compute_type="float32")

    def __call__(self, sources, most: int) -> list[list[int]]:
        results = self.model.translate_batch(
            [[str(token) for token in ids] for ids in sources],
            beam_size=5,
            min_decoding_length=0,
            max_decoding_length=most,
        )
        return [[int(token) for token in each.hypotheses[0]] for each in results]
