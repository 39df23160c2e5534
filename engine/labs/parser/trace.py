"""One sentence's parse, move by move, with the model's opinion of every legal move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nlplab.engine.data.treebank import Tree
from nlplab.engine.labs.parser.arc_standard import Arc
from nlplab.engine.labs.parser.crossing import projectivise
from nlplab.engine.labs.parser.transitions import Move, State, lost_arcs
from nlplab.engine.nn.softmax import softmax

if TYPE_CHECKING:
    from nlplab.engine.labs.parser.parser import Parser


@dataclass(frozen=True)
class ScoredMove:
    move: Move
    probability: float
    label: str  # of the arc that it would add; empty for SHIFT


@dataclass(frozen=True)
class Frame:
    state: State
    choices: list[ScoredMove]  # best first; empty at the end
    played: ScoredMove | None
    by_user: bool = False


@dataclass(frozen=True)
class Trace:
    tree: Tree
    frames: list[Frame]  # one more than there are moves

    @property
    def system(self) -> str:
        return self.frames[0].state.system

    def moves(self, count: int) -> list[Move]:
        return [frame.played.move for frame in self.frames[:count] if frame.played]


@dataclass(frozen=True)
class Mistake:
    index: int  # of the frame
    lost: list[Arc]


def trace(parser: "Parser", words: Sequence[str], opening: Sequence[Move] = ()) -> Trace:
    """Play the legal moves of `opening`, then let the model finish."""
    network, encoded = parser.network, parser.vocabulary.encode([words])
    reading = network.read(network.embed(encoded.features), encoded.tokens[None], encoded.sizes - 2)

    def label(state: State, move: Move) -> str:
        if move is Move.SHIFT:
            return ""
        scores = network.label_scores(reading, *np.array([0, *state.arc(move)])[:, None])
        return parser.vocabulary.labels[int(scores.argmax())]

    state = State.first(len(words), parser.system)
    frames: list[Frame] = []
    heads, labels = [0] * len(words), [""] * len(words)
    for _ in range(2 * len(words)):
        legal = state.legal_moves()
        scores = network.move_scores(reading, *np.array([0, *state.focus])[:, None])[0]
        rated = zip(legal, softmax(scores[legal]).tolist(), strict=True)
        choices = [ScoredMove(move, probability, label(state, move)) for move, probability in rated]
        choices.sort(key=lambda choice: -choice.probability)
        by_user = len(frames) < len(opening)
        played = next(c for c in choices if not by_user or c.move == opening[len(frames)])
        frames.append(Frame(state, choices, played, by_user))
        if played.move is not Move.SHIFT:
            head, word = state.arc(played.move)
            heads[word - 1], labels[word - 1] = head, played.label
        state = state.after(played.move)
    tags = [parser.vocabulary.tags[tag] for tag in reading.tags[0, 1:-1]]
    return Trace(Tree(list(words), tags, heads, labels), [*frames, Frame(state, [], None)])


def first_mistake(played: Trace, gold: Tree) -> Mistake | None:
    """The first move that loses a gold arc. Crossing arcs, which no moves build, are not missed."""
    heads = projectivise(gold.heads)
    for index, frame in enumerate(played.frames):
        lost = lost_arcs(frame.state, frame.played.move, heads) if frame.played else []
        if lost := [(head, word) for head, word in lost if gold.heads[word - 1] == head]:
            return Mistake(index, lost)
    return None
