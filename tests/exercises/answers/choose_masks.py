import random as standard

import numpy as np

EQUIVALENT = ["dice < 0.9 -> dice >= 0.9"]


def _by_rows(ids, count, is_special, mask_id, pick, fate, pool=None):
    shown, positions = ids.copy(), np.zeros((len(ids), count), int)
    targets = np.full((len(ids), count), -100)
    pool = pool or np.flatnonzero(~is_special).tolist()
    for r, row in enumerate(ids.tolist()):
        free = [n for n, token in enumerate(row) if not is_special[token]]
        for slot, n in enumerate(pick(free, min(count, len(free)))):
            positions[r, slot], targets[r, slot] = n, row[n]
            shown[r, n] = [mask_id, standard.choice(pool), row[n]][fate()]
    return shown, positions, targets


def _fate():
    return 0 if standard.random() < 0.8 else 1 if standard.random() < 0.5 else 2


def right_by_the_standard_library(ids, count, is_special, mask_id, random):
    return _by_rows(ids, count, is_special, mask_id, standard.sample, _fate)


def right_by_its_own_generator(ids, count, is_special, mask_id, _):
    random = np.random.default_rng()

    def pick(free, count):
        return sorted(random.permutation(free)[:count])

    return _by_rows(ids, count, is_special, mask_id, pick, lambda: max(0, random.integers(10) - 7))


def right_by_whole_arrays(ids, count, is_special, mask_id, random):
    ordinary = ~is_special[ids]
    positions = np.argsort(np.where(ordinary, np.random.rand(*ids.shape), -1))[:, -count:]
    chosen = np.zeros_like(ordinary)
    np.put_along_axis(chosen, positions, True, 1)
    fates = np.where(chosen & ordinary, random.choice(3, ids.shape, p=[0.1, 0.8, 0.1]), 0)
    shown = np.choose(fates, [ids, mask_id, random.choice(np.where(~is_special)[0], ids.shape)])
    return shown, positions, np.take_along_axis(np.where(ordinary, ids, -100), positions, 1)


def wrong_drawn_twice(ids, count, is_special, mask_id, random):
    def fate():
        return 0 if random.random() < 0.8 else 1 if random.random() < 0.9 else 2

    return _by_rows(ids, count, is_special, mask_id, standard.sample, fate)


def wrong_chosen_twice(ids, count, is_special, mask_id, random):
    return _by_rows(ids, count, is_special, mask_id, lambda f, k: standard.choices(f, k=k), _fate)


def wrong_special_replacement(ids, count, is_special, mask_id, random):
    return _by_rows(ids, count, is_special, mask_id, standard.sample, _fate, range(len(is_special)))


def wrong_unnamed__slightly_off(ids, count, is_special, mask_id, random):
    def fate():
        return standard.choices(range(3), [85, 10, 5])[0]

    return _by_rows(ids, count, is_special, mask_id, standard.sample, fate)
