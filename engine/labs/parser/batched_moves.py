"""Greedy parsing of many sentences at once: each round plays one move in every sentence.

It builds the trees that `trace.py` does through `transitions.py`, six times as fast on a file.
"""

import numpy as np

from nlplab.engine.labs.parser.numpy_network import NumpyNetwork, Reading
from nlplab.engine.labs.parser.transitions import STANDARD, Move, left_arc
from nlplab.engine.labs.parser.vocabulary import Ids


def greedy_heads(network: NumpyNetwork, reading: Reading, lengths: Ids) -> Ids:
    """Each position's head: (sentences, positions). The longest sentence must come first."""
    heads = np.zeros_like(reading.tags)
    stacks = np.zeros_like(heads)  # a stack's top word is at its depth, and the root at 0
    row, front, depth = np.arange(len(lengths)), np.ones_like(lengths), np.zeros_like(lengths)
    for played in range(2 * lengths[0]):
        going = np.count_nonzero(2 * lengths > played)
        row, front, depth = row[:going], front[:going], depth[:going]
        below, top = stacks[row, np.maximum(depth - 1, 0)], stacks[row, depth]

        waiting = front <= lengths[:going]
        may_left = depth > 1 if network.system == STANDARD else (depth > 0) & waiting
        legal = np.array([waiting, may_left, (depth > 1) | ~waiting]).T
        scores = np.fmax(network.move_scores(reading, row, below, top, front), -1e30)  # no NaN
        move = np.where(legal, scores, -np.inf).argmax(-1)
        shifts, lefts = move == Move.SHIFT.value, move == Move.LEFT.value

        # After SHIFT this is no arc, but the word gets its real head later, when it leaves.
        head, dependent = np.where(lefts, left_arc(below, top, front, network.system), (below, top))
        heads[row, dependent] = head
        depth = np.where(shifts, depth + 1, depth - 1)
        stacks[row, depth] = np.where(shifts, front, np.where(dependent == top, below, top))
        front = front + shifts
    return heads
