import heapq

import numpy as np

EQUIVALENT = [
    "limit + 1 -> limit + 2",
    "total / limit ** length_penalty <= best_score -> total / limit ** length_penalty < best_score",
]


def _search(model, end, width, limit, penalty, stop=lambda beam, done: False, leaves=True):
    beam, done = [(0.0, [])], []
    while beam and not stop(beam, done):
        grown = [(t + p, [*seq, n]) for t, seq in beam for n, p in enumerate(model(seq))]
        beam = []
        for total, seq in heapq.nlargest(width, grown):
            over = (leaves and seq[-1] == end) or len(seq) == limit
            (done if over else beam).append((total, seq))
    return max(done, key=lambda each: each[0] / len(each[1]) ** penalty)[::-1]


def right_to_the_end(*arguments):
    return _search(*arguments)


def right_in_float32(model, end, width, limit, penalty):
    prefixes, totals, done = [()], np.zeros(1, np.float32), {}
    for length in range(1, limit + 1):
        if prefixes:
            table = totals[:, None] + np.array([model(each) for each in prefixes], np.float32)
            best = np.unravel_index(np.argsort(-table, None)[:width], table.shape)
            kept = {(*prefixes[r], c): table[r, c] for r, c in zip(*best, strict=True)}
            done |= {k: v for k, v in kept.items() if k[-1] == end or length == limit}
            prefixes = [each for each in kept if each not in done]
            totals = np.array([kept[each] for each in prefixes])
    winner = max(done, key=lambda each: done[each] * len(each) ** -penalty)
    return winner, done[winner]


def right_by_recursion(model, end, width, limit, penalty):
    def total(tokens):
        return sum(model(tokens[:n])[token] for n, token in enumerate(tokens))

    def finished(beam):
        grown = [(*each, token) for each in beam for token in range(len(model(each)))]
        kept = sorted(grown, key=total)[-width:]
        going = [each for each in kept if end not in each and len(each) < limit]
        return [each for each in kept if each not in going] + (finished(going) if going else [])

    best = max(finished([()]), key=lambda each: total(each) / len(each) ** penalty)
    return best, total(best)


def wrong_goes_on_after_end(*arguments):
    return _search(*arguments, leaves=False)


def wrong_stops_too_soon(*arguments):
    return _search(*arguments, stop=lambda beam, done: done)


def wrong_stops_too_soon__unnormalised(*arguments):
    return _search(*arguments, stop=lambda beam, done: done and max(done) > max(beam))


def wrong_no_length_penalty(model, end, width, limit, penalty):
    return _search(model, end, width, limit, 0)
