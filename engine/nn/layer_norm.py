"""Layer normalisation (Ba et al. 2016): each token's vector gets mean 0 and variance 1."""

from torch import Tensor, nn

from nlplab.engine.versions import sped_up_by


def _fused(x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    """Torch's own, which is over twice as fast."""
    return nn.functional.layer_norm(x, gain.shape, gain, bias, eps)


@sped_up_by(_fused)
def layer_norm(x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    """Over the last axis. The learnt `gain` and `bias` then set each number's size afresh."""
    mean = x.mean(-1, keepdim=True)
    variance = (x - mean).square().mean(-1, keepdim=True)
    return gain * (x - mean) / (variance + eps).sqrt() + bias


class LayerNorm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        return layer_norm(x, self.weight, self.bias, self.eps)
