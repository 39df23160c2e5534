import pytest
import torch
from torch import nn

from nlplab.engine.nn.attention import attention
from nlplab.engine.nn.attention_layer import record
from nlplab.engine.nn.masks import causal_mask
from nlplab.engine.nn.muon import orthogonalised
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.transformer import BlockShape, Stack


@pytest.mark.parametrize("norm", ["pre", "post"])
@pytest.mark.parametrize("recorder", [None, Recorder()])
def test_a_decoder_block_equals_torchs_own(norm, recorder):
    torch.manual_seed(0)
    ours = Stack(BlockShape(16, 4, 24, norm=norm), 1, cross=True).blocks[0]
    theirs = nn.TransformerDecoderLayer(16, 4, 24, 0, batch_first=True, norm_first=norm == "pre")
    for own, other in (
        (ours.self_attention.layer, theirs.self_attn),
        (ours.cross_attention.layer, theirs.multihead_attn),
    ):
        other.in_proj_weight.data = torch.cat([own.query.weight, own.key_value.weight])
        other.in_proj_bias.data = torch.cat([own.query.bias, own.key_value.bias])
        other.out_proj.load_state_dict(own.output.state_dict())
    theirs.linear1, theirs.linear2 = ours.feed_forward.layer.widen, ours.feed_forward.layer.output
    x, memory = torch.randn(2, 5, 16), torch.randn(2, 7, 16)
    padding = torch.arange(7) >= torch.tensor([[7], [3]])
    torch.testing.assert_close(
        ours(
            x, causal_mask(5), memory=memory, memory_mask=~padding[:, None, None], recorder=recorder
        ),
        theirs(x, memory, ~causal_mask(5), memory_key_padding_mask=padding),
    )


def test_a_masked_row_and_a_head_that_is_off_give_zeros():
    query, mask = torch.randn(1, 2, 3, 4), torch.ones(3, 3, dtype=torch.bool)
    mask[1] = False
    recorder = Recorder(off=[("here", 1)], path="here.")
    mixed = attention(query, query, query, mask)
    assert record(recorder, query, query, query, mask, mixed).isfinite().all()
    sums = recorder.values["here.weights"].sum(-1)[0]
    torch.testing.assert_close(sums, torch.tensor([[1.0, 0, 1], [0, 0, 0]]))


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    matrices = torch.randn(2, 48, 16) * torch.linspace(1, 10, 16)
    values = torch.linalg.svdvals(orthogonalised(matrices))
    assert values.min() > 0.6 and values.max() < 1.25
