import re

import numpy as np


def bare(arcs):
    return [(head, re.sub(":.*", "", label)) for head, label in arcs]


def right_by_sets(gold, predicted):
    heads = [set(enumerate(head for head, _ in each)) for each in (gold, predicted)]
    arcs = [set(enumerate(bare(each))) for each in (gold, predicted)]
    return [len(a & b) / len(gold) * 100 for a, b in (heads, arcs)]


def right_by_arrays(gold, predicted):
    same = np.array(bare(gold)) == np.array(bare(predicted))
    return np.float32([same[:, 0].mean(), same.all(1).mean()]) * 100


def right_by_counting_errors(gold, predicted):
    uas = las = 100
    for right, own in zip(bare(gold), bare(predicted), strict=True):
        uas -= (right[0] != own[0]) * 100 / len(gold)
        las -= (right != own) * 100 / len(gold)
    return uas, las


def wrong_label_without_head(gold, predicted):
    return tuple((np.array(bare(gold)) == np.array(bare(predicted))).mean(0) * 100)


def wrong_subtypes_count(gold, predicted):
    same = np.array(gold) == np.array(predicted)
    return 100 * same[:, 0].mean(), 100 * same.all(1).mean()


def wrong_not_per_cent(gold, predicted):
    return right_by_arrays(gold, predicted) / 100
