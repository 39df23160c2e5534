import torch


def right_by_tril(n):
    return torch.tril(torch.ones(n, n)).bool()


def right_by_negation(n):
    return torch.triu(torch.ones(n, n), diagonal=1) == 0


def right_by_loops(n):
    return torch.tensor([[key <= query for key in range(n)] for query in range(n)])


def wrong_not_boolean(n):
    return torch.tril(torch.ones(n, n))


def wrong_mask_inverted(n):
    return ~right_by_tril(n)


def wrong_cannot_see_itself(n):
    return torch.arange(n)[:, None] > torch.arange(n)
