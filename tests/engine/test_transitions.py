"""The transition system, against trying every sequence of moves."""

from itertools import combinations, product

import pytest

from nlplab.engine.labs.parser import arc_hybrid, arc_standard
from nlplab.engine.labs.parser.crossing import has_crossing, projectivise
from nlplab.engine.labs.parser.transitions import (
    STANDARD,
    SYSTEMS,
    Move,
    State,
    gold_moves,
    lost_arcs,
)

LENGTHS = range(1, 6)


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


def endings(state):
    moves = state.legal_moves()
    if not moves:
        return {tuple(head for head, _ in sorted(state.arcs, key=lambda arc: arc[1]))}
    return set().union(*(endings(state.after(move)) for move in moves))


@pytest.mark.parametrize(("length", "system"), [*product(LENGTHS, SYSTEMS)])
def test_legal_moves_build_exactly_the_trees_without_crossings(length, system):
    trees = all_trees(length)
    built = endings(State.first(length, system))
    assert built == {tuple(heads) for heads in trees if not crosses(heads)}
    assert [has_crossing(heads) for heads in trees] == [crosses(heads) for heads in trees]


@pytest.mark.parametrize(("length", "system"), [*product(LENGTHS, SYSTEMS)])
def test_gold_moves_are_legal_for_every_tree(length, system):
    for heads in all_trees(length):
        played = list(gold_moves(projectivise(heads), system))
        assert all(move in state.legal_moves() for state, move in played)
        state, last = played[-1]
        assert endings(state.after(last)) == {tuple(projectivise(heads))}
        assert crosses(heads) or projectivise(heads) == heads


def test_left_joins_the_top_two_words_in_arc_standard_and_the_buffers_first_in_arc_hybrid():
    assert arc_standard.transition([0, 1, 2], [3], "LEFT") == ([0, 2], [3], (2, 1))
    assert arc_hybrid.transition([0, 1, 2], [3], "LEFT") == ([0, 1], [3], (3, 2))


def test_the_oracle_on_a_sentence_worked_by_hand():
    moves = [move.name[0] for _, move in gold_moves([2, 0, 4, 2], STANDARD)]  # I ate the fish
    assert "".join(moves) == "SSLSSLRR"


def test_a_crossing_arc_is_lifted_to_the_grandparent():
    assert projectivise([3, 4, 0, 3]) == [3, 3, 0, 3]


@pytest.mark.parametrize(("length", "system"), [*product(LENGTHS, SYSTEMS)])
def test_a_move_loses_an_arc_exactly_when_it_puts_the_gold_tree_out_of_reach(length, system):
    for heads in (heads for heads in all_trees(length) if not crosses(heads)):
        states = [State.first(length, system)]
        for state in states:
            for move in state.legal_moves():
                lost, reachable = lost_arcs(state, move, heads), endings(state.after(move))
                assert (not lost) == (tuple(heads) in reachable)
                for head, word in lost:
                    assert heads[word - 1] == head
                    # After this one move the arc can still be had, at the cost of another.
                    if (system, move) != (STANDARD, Move.SHIFT):
                        assert all(ending[word - 1] != head for ending in reachable)
                if not lost:
                    states.append(state.after(move))
