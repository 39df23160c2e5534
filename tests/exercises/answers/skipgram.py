import math

import numpy as np


def right_by_loops(centre, contexts, context, negatives):
    d_centre, d_contexts = 0 * centre, 0 * contexts
    for row, sign in [(context, 1), *((each, -1) for each in negatives)]:
        error = -sign / (1 + math.exp(sign * contexts[row].dot(centre)))
        d_centre += error * contexts[row]
        d_contexts[row] += error * centre
    return d_centre, d_contexts


def right_by_counting_in_float32(centre, contexts, context, negatives):
    centre, contexts = np.float32(centre), np.float32(contexts)
    sigmoids = (1 + np.tanh(contexts @ centre / 2)) / 2
    errors = np.float32(np.bincount([context, *negatives], minlength=len(contexts))) * sigmoids
    errors[context] -= 1
    return [errors @ contexts, errors[:, None] * centre]


def right_by_one_hot(centre, contexts, context, negatives):
    picks = np.eye(len(contexts))[np.r_[context, negatives]]
    errors = 1 / (1 + np.exp(-picks @ contexts @ centre)) - np.eye(len(picks))[0]
    return errors @ picks @ contexts, np.einsum("k,kw,d->wd", errors, picks, centre)


def wrong_repeats_lost(centre, contexts, context, negatives):
    sigmoids, gradient = 1 / (1 + np.exp(-contexts @ centre)), np.zeros(contexts.shape)
    gradient[context] += (sigmoids[context] - 1) * centre
    gradient[negatives] += np.outer(sigmoids[negatives], centre)
    return right_by_loops(centre, contexts, context, negatives)[0], gradient


def wrong_repeats_lost__in_one_step(centre, contexts, context, negatives):
    ids, gradient = np.r_[context, negatives], np.zeros(contexts.shape)
    errors = 1 / (1 + np.exp(-contexts[ids] @ centre)) - np.eye(len(ids))[0]
    gradient[ids] += np.outer(errors, centre)
    return errors @ contexts[ids], gradient


def wrong_sign_flipped(*arguments):
    return [-each for each in right_by_loops(*arguments)]
