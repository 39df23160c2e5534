"""What a parser can borrow from other models: word vectors, and trees for unparsed sentences."""

import numpy as np

from nlplab.engine.data.treebank import Tree
from nlplab.engine.inspect.protocols import HasWordVectors
from nlplab.engine.labs.parser.lab import MAX_WORDS
from nlplab.engine.labs.parser.numpy_lstm import Floats
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.models import find_model, open_model

MOST_WORDS, MOST_DIRECTIONS = 50_000, 24  # every checkpoint holds its own copy of the vectors
SCALE = 4  # so that a vector weighs about as much as the spelling


def borrow_vectors(spec: str) -> tuple[list[str], Floats]:
    """The commonest words, and their vectors along the directions in which they differ most.

    Row 0 is zeros, for every other word.
    """
    vectors = open_model(spec, HasWordVectors)
    units = vectors.units[:MOST_WORDS]
    centred = units - units.mean(0)
    directions = np.linalg.svd(centred, full_matrices=False).Vh[:MOST_DIRECTIONS]
    return vectors.words[:MOST_WORDS], np.pad(SCALE * centred @ directions.T, ((1, 0), (0, 0)))


def parse_by_teacher(spec: str, unparsed: list[Tree]) -> list[Tree]:
    """Self-training: the teacher's trees are partly wrong, but they show many more words."""
    teacher = open_model(find_model(spec, "parser"), Parser)
    return teacher.parse([each.words for each in unparsed if len(each.words) <= MAX_WORDS])
