"""The transition system, against trying every sequence of moves."""

from functools import cache
from itertools import combinations, product

import pytest

from nlplab.engine.labs.parser.transitions import (
    State,
    gold_moves,
    has_crossing,
    lost_arcs,
    projectivise,
)


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = heads[word - 1] if word else 0
        return word == 0

    return list(heads).count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


def crosses(heads):
    spans = sorted(sorted(arc) for arc in enumerate(heads, 1))
    return any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2))


def all_trees(length):
    return [list(heads) for heads in product(range(length + 1), repeat=length) if is_tree(heads)]


@cache
def endings(state):
    moves = state.legal_moves()
    if not moves:
        return {tuple(head for head, _ in sorted(state.arcs, key=lambda arc: arc[1]))}
    return set().union(*(endings(state.after(move)) for move in moves))


@pytest.mark.parametrize("length", range(1, 6))
def test_legal_moves_build_exactly_the_trees_without_crossings(length):
    trees = all_trees(length)
    assert endings(State(length)) == {tuple(heads) for heads in trees if not crosses(heads)}
    assert [has_crossing(heads) for heads in trees] == [crosses(heads) for heads in trees]


@pytest.mark.parametrize("length", range(1, 6))
def test_gold_moves_are_legal_for_every_tree(length):
    for heads in all_trees(length):
        state = State(length)
        for *focus, move in gold_moves(heads):
            assert tuple(focus) == state.focus
            assert move in state.legal_moves()
            state = state.after(move)
        assert endings(state) == {tuple(projectivise(heads))}
        assert crosses(heads) or projectivise(heads) == heads


def test_a_crossing_arc_is_lifted_to_the_grandparent():
    assert projectivise([3, 4, 0, 3]) == [3, 3, 0, 3]


@pytest.mark.parametrize("length", range(1, 6))
def test_a_move_loses_an_arc_exactly_when_it_puts_the_gold_tree_out_of_reach(length):
    for heads in (heads for heads in all_trees(length) if not crosses(heads)):
        states = [State(length)]
        for state in states:
            for move in state.legal_moves():
                lost, reachable = lost_arcs(state, move, heads), endings(state.after(move))
                assert (not lost) == (tuple(heads) in reachable)
                for head, word in lost:
                    assert heads[word - 1] == head
                    assert all(ending[word - 1] != head for ending in reachable)
                if not lost:
                    states.append(state.after(move))
