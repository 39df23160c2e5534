import math

import numpy as np
import torch


def _by_loops(length, width, exponent):
    waves = math.sin, math.cos
    return torch.tensor(
        [[waves[c % 2](p / 10000 ** exponent(c)) for c in range(width)] for p in range(length)]
    )


def right_by_loops(length, width):
    return _by_loops(length, width, lambda column: (column - column % 2) / width)


def right_by_logarithms(length, width):
    table = torch.zeros(length, width)
    speeds = torch.exp(torch.arange(0, width, 2) * -(math.log(10000.0) / width))
    table[:, 0::2] = torch.sin(torch.arange(length).unsqueeze(1) * speeds)
    table[:, 1::2] = torch.cos(torch.arange(length).unsqueeze(1) * speeds)
    return table


def right_by_phase(length, width):
    columns = np.arange(width)
    angles = np.outer(np.arange(length), 1e-4 ** (columns // 2 * 2 / width))
    return torch.from_numpy(np.sin(angles + columns % 2 * np.pi / 2))


def wrong_pair_not_shared(length, width):
    return _by_loops(length, width, lambda column: 2 * column / width)


def wrong_wrong_exponent(length, width):
    return _by_loops(length, width, lambda column: 2 * (column - column % 2) / width)


def wrong_not_interleaved(length, width):
    angles = torch.arange(length)[:, None] / 10000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], -1)
