import torch
import torch.nn.functional as F


def right_by_roll(target, begin, pad):
    result = target.roll(1, dims=1)
    result[:, 0] = begin
    result[target == pad] = pad
    return result


def right_by_padding(target, begin, pad):
    return torch.where(target != pad, F.pad(target, (1, -1), value=begin), pad)


def right_by_loops(target, begin, pad):
    rows = [[token for token in row if token != pad] for row in target.tolist()]
    length = target.shape[1]
    return torch.tensor([[begin, *row[:-1]] + [pad] * (length - len(row)) for row in rows]).int()


def wrong_last_token_kept(target, begin, pad):
    return F.pad(target[:, :-1], (1, 0), value=begin)


def wrong_not_integers(target, begin, pad):
    shifted = torch.cat([torch.ones(len(target), 1) * begin, target[:, :-1]], 1)
    return shifted.masked_fill(target == pad, pad)
