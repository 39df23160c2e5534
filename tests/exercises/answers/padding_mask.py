import torch


def right_by_unsqueeze(tokens, pad):
    return tokens.ne(pad).unsqueeze(1).unsqueeze(2)


def right_by_view(tokens, pad):
    return ~(tokens == pad).view(len(tokens), 1, 1, -1)


def right_by_loops(tokens, pad):
    return torch.tensor([[[[token != pad for token in row]]] for row in tokens.tolist()])


def wrong_pad_assumed_zero(tokens, pad):
    return tokens.bool()[:, None, None]


def wrong_axes_missing(tokens, pad):
    return (tokens != pad).unsqueeze(-2)
