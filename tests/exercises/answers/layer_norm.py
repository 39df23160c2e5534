import math

import torch


def right_by_loops(x, gain, bias, eps):
    rows = []
    for row in x.reshape(-1, x.shape[-1]).tolist():
        mean = sum(row) / len(row)
        spread = math.sqrt(sum((each - mean) ** 2 for each in row) / len(row) + eps)
        rows.append([(each - mean) / spread for each in row])
    return torch.tensor(rows, dtype=torch.float64).view(x.shape) * gain + bias


def right_by_var(x, gain, bias, eps=1e-5):
    variance, mean = torch.var_mean(x, dim=-1, unbiased=False, keepdim=True)
    return torch.addcmul(bias, (x - mean) * torch.rsqrt(variance + eps), gain)


def right_in_one_pass(x, gain, bias, eps):
    mean = x.mean(-1, keepdim=True)
    scale = gain * ((x * x).mean(-1, keepdim=True) - mean**2 + eps) ** -0.5
    return x * scale + (bias - mean * scale)


def _centred(x):
    return x - x.mean(-1, keepdim=True)


def wrong_unbiased_variance(x, gain, bias, eps):
    return _centred(x) / torch.sqrt(x.var(-1, keepdim=True) + eps) * gain + bias


def wrong_epsilon_outside_root(x, gain, bias, eps):
    return _centred(x) / (x.std(-1, keepdim=True, unbiased=False) + eps) * gain + bias


def wrong_unbiased_variance_and_epsilon_outside_root(x, gain, bias, eps):
    return gain * _centred(x) / (x.std(-1, keepdim=True) + eps) + bias


def wrong_epsilon_ignored(x, gain, bias, eps):
    return right_by_var(x, gain, bias)


def wrong_unnamed__borrowed(x, gain, bias, eps):
    return torch.nn.functional.layer_norm(x, x.shape[-1:], gain, bias, eps)
