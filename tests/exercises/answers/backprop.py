import numpy as np


def loss(x, y, w1, b1, w2, b2, l2):
    scores = np.clip(x @ w1 + b1, 0, None) @ w2 + b2
    losses = np.logaddexp.reduce(scores, 1) - scores[range(len(y)), y]
    return losses.mean() + l2 / 2 * ((w1**2).sum() + (w2**2).sum())


def right_by_nudging(x, y, *rest):
    *parameters, l2 = [np.array(each) for each in rest]
    found = [np.zeros_like(each) for each in parameters]
    for parameter, gradient in zip(parameters, found, strict=True):
        for place in np.ndindex(parameter.shape):
            before = loss(x, y, *parameters, l2)
            parameter[place] += 1e-7
            gradient[place] = (loss(x, y, *parameters, l2) - before) / 1e-7
            parameter[place] -= 1e-7
    return found


def backwards(x, y, w1, b1, w2, b2):
    z = x @ w1 + b1
    scores = (z * (z >= 0)) @ w2 + b2
    p = np.exp(scores - scores.max())
    d = (p / p.sum(1)[:, None] - np.eye(len(b2), dtype=p.dtype)[y]) / len(y)
    return z, d, np.einsum("nc,hc->nh", d, w2)


def right_with_a_slope_of_one_at_zero(x, y, w1, b1, w2, b2, l2):
    z, d, dh = backwards(x, y, w1, b1, w2, b2)
    dz = np.where(z >= 0, dh, 0)
    return x.T @ dz + l2 * w1, dz.sum(0), z.clip(0).T @ d + l2 * w2, d.sum(0)


def right_in_float32_an_example_at_a_time(x, y, *rest):
    x, *rest = (np.float32(each) for each in (x, *rest))
    each = [right_with_a_slope_of_one_at_zero(x[[n]], y[[n]], *rest) for n in range(len(y))]
    return tuple(np.mean(part, 0) for part in zip(*each, strict=True))


def wrong_bias_skips_relu(x, y, w1, b1, w2, b2, l2):
    z, d, dh = backwards(x, y, w1, b1, w2, b2)
    return x.T @ (dh * (z > 0)) + l2 * w1, dh.sum(0), z.clip(0).T @ d + l2 * w2, d.sum(0)


def wrong_relu_skipped(x, y, w1, b1, w2, b2, l2):
    z, d, dh = backwards(x, y, w1, b1, w2, b2)
    dh[z.clip(0) < 0] = 0
    return x.T @ dh + l2 * w1, dh.sum(0), z.clip(0).T @ d + l2 * w2, d.sum(0)


def wrong_penalty_misscaled(*arguments):
    return right_with_a_slope_of_one_at_zero(*arguments[:-1], 2 * arguments[-1])


def wrong_unnamed(*arguments):
    dw1, db1, dw2, db2 = right_with_a_slope_of_one_at_zero(*arguments)
    return dw1, db1[None], dw2, db2[None]


def wrong_overflow(x, y, w1, b1, w2, b2, l2):
    hidden = (x @ w1 + b1).clip(0)
    powers = np.exp(hidden @ w2 + b2)
    error = (powers / powers.sum(1)[:, None] - np.eye(len(b2))[y]) / len(y)
    back = np.where(hidden > 0, error @ w2.T, 0)
    return x.T @ back + l2 * w1, back.sum(0), hidden.T @ error + l2 * w2, error.sum(0)
