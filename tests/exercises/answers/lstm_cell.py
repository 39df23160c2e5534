import torch
import torch.nn.functional as F


def _sums(x, hidden, w, u, b):
    return (F.linear(x, w, b) + F.linear(hidden, u)).split(hidden.shape[1], 1)


def _gated(cell, i, f, g, o):
    cell = torch.sigmoid(f) * cell + torch.sigmoid(i) * torch.tanh(g)
    return torch.sigmoid(o) * torch.tanh(cell), cell


def right_by_linear(x, hidden, cell, w, u, b):
    return _gated(cell, *_sums(x, hidden, w, u, b))


def right_by_one_product(x, hidden, cell, w, u, b):
    sums = torch.cat([x, hidden], 1).double() @ torch.cat([w, u], 1).double().t() + b
    i, f, g, o = (1 / (1 + torch.exp(-sums))).view(len(x), 4, -1).unbind(1)
    cell = f * cell + i * (2 * g - 1) / (2 * g * g - 2 * g + 1)
    return [o * cell.tanh(), cell]


def right_row_by_row(x, hidden, cell, w, u, b):
    rows = [_gated(cell[n], *(w @ x[n] + u @ hidden[n] + b).view(4, -1)) for n in range(len(x))]
    return tuple(map(torch.stack, zip(*rows, strict=True)))


def wrong_gates_swapped(x, hidden, cell, w, u, b):
    i, f, o, g = _sums(x, hidden, w, u, b)
    return _gated(cell, i, f, g, o)


def wrong_results_swapped(x, hidden, cell, w, u, b):
    hidden, cell = right_by_linear(x, hidden, cell, w, u, b)
    return cell, hidden


def wrong_unnamed__borrowed(x, hidden, cell, w, u, b):
    return torch.lstm_cell(x, (hidden, cell), w, u, b, 0 * b)
