import re
from itertools import pairwise


def right_by_lowest_rank(word, merges):
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    pieces = list(word)
    while fits := [(ranks[pair], n) for n, pair in enumerate(pairwise(pieces)) if pair in ranks]:
        n = min(fits)[1]
        pieces[n : n + 2] = [pieces[n] + pieces[n + 1]]
    return pieces


def right_by_regex(word, merges):
    text = " ".join(word)
    for left, right in merges:
        text = re.sub(rf"(?<!\S){re.escape(f'{left} {right}')}(?!\S)", left + right, text)
    return text.split()


def _in_place(word, merges, times):
    pieces = list(word)
    for left, right in merges:
        n, left_to_do = 0, times
        while n < len(pieces) - 1 and left_to_do:
            if pieces[n] == left and pieces[n + 1] == right:
                pieces[n] += pieces.pop(n + 1)
                left_to_do -= 1
            n += 1
    return tuple(pieces)


def right_in_place(word, merges):
    return _in_place(word, merges, len(word))


def wrong_first_occurrence_only(word, merges):
    return _in_place(word, merges, 1)


def wrong_merges_out_of_order(word, merges):
    pieces = []
    for letter in word:
        pieces.append(letter)
        while tuple(pieces[-2:]) in merges:
            pieces[-2:] = ["".join(pieces[-2:])]
    return pieces


def wrong_piece_boundaries_ignored(word, merges):
    text = " ".join(word)
    for left, right in merges:
        text = text.replace(f"{left} {right}", left + right)
    return text.split(" ")
