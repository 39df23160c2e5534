"""`runs export --format hf`: a BERT with both of its pre-training heads."""

from pathlib import Path

import torch

from nlplab.engine.encoders.export import write_encoder
from nlplab.engine.encoders.opening import open_fresh
from nlplab.engine.hub.convert import as_published
from nlplab.engine.hub.portable_tokenizer import portable
from nlplab.engine.nn.encoder import Bert
from nlplab.engine.runs.models import Model


def write_hf(model: Model, target: Path) -> None:
    opened = open_fresh(model)
    assert isinstance(opened.encoder, Bert)
    config, weights = as_published(opened.encoder)
    for name, array in opened.heads.items():  # there, "b follows" is the first class
        weights[name.replace("next_sentence", "cls.seq_relationship")] = torch.tensor(array).flip(0)
    config["architectures"] = ["BertForPreTraining"]
    pieces, limit = opened.pieces, opened.encoder.shape.max_tokens
    write_encoder(target, config, weights, pieces, portable(pieces), limit)
