import itertools
import math

import pytest
import torch

from nlplab.engine.decoding.batched_beam import batched_beam_search
from nlplab.engine.decoding.beam import beam_search
from nlplab.engine.decoding.beam_step import beam_step
from nlplab.engine.decoding.results import Fate, Search
from nlplab.engine.decoding.search import best_hypotheses
from nlplab.engine.decoding.trace import Generation, trace_search
from nlplab.engine.errors import InputError
from nlplab.engine.versions import replacing

END, A, B = range(3)


class Lookup:
    """A decoder whose next-token probabilities are a function of the whole prefix."""

    end = END

    def __init__(self, probabilities):
        self.probabilities, self.rows = probabilities, [()]

    def step(self, tokens):
        if tokens is not None:
            self.rows = [(*row, t) for row, t in zip(self.rows, tokens.tolist(), strict=True)]
        return torch.tensor([self.probabilities(row) for row in self.rows]).log().numpy()

    def keep(self, rows):
        self.rows = [self.rows[row] for row in rows]

    def attention(self):
        return None


def random_probabilities(seed):
    def probabilities(prefix):
        generator = torch.Generator().manual_seed(hash((seed, *prefix)) % 2**31)
        return (2 * torch.randn(4, generator=generator)).softmax(0).tolist()

    return probabilities


def table(entries):
    return lambda prefix: entries.get(prefix, [1.0, 0.0, 0.0])


def generation(probabilities):
    return Generation(
        lambda: Lookup(probabilities),
        [],
        4,
        "$ab".__getitem__,
        lambda ids: "".join("$ab"[i] for i in ids if i),
        lambda text: ["$ab".index(letter) for letter in text],
    )


@pytest.mark.parametrize("penalty", [0, 0.6, 1, 2])
@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_equals_exhaustive_search(seed, penalty):
    probabilities, limit = random_probabilities(seed), 4
    outputs = [(*p, END) for n in range(limit) for p in itertools.product((1, 2, 3), repeat=n)]
    outputs += itertools.product((1, 2, 3), repeat=limit)

    def score(tokens):
        total = sum(math.log(probabilities(tokens[:n])[token]) for n, token in enumerate(tokens))
        return total / len(tokens) ** penalty

    best = batched_beam_search(Lookup(probabilities), [limit], Search(200, penalty))[0][0]
    assert best.tokens == max(outputs, key=score)
    assert best.score == pytest.approx(score(best.tokens), abs=1e-5)
    assert best.cut == (END not in best.tokens)


@pytest.mark.parametrize("seed", range(10))
def test_beam_one_equals_greedy(seed):
    probabilities, greedy = random_probabilities(seed), ()
    while END not in greedy and len(greedy) < 6:
        greedy += (max(range(4), key=probabilities(greedy).__getitem__),)
    assert [h.tokens for h in batched_beam_search(Lookup(probabilities), [6], Search(1))[0]] == [
        greedy
    ]


@pytest.mark.parametrize("prefix", [(), (B, A)])
@pytest.mark.parametrize(("width", "penalty"), [(1, 1), (2, 0), (3, 1), (5, 2)])
@pytest.mark.parametrize("part", [beam_search, beam_step])
def test_the_plain_search_finds_what_the_batched_one_does(part, width, penalty, prefix):
    def search_each():
        search = Search(width, penalty, prefix=prefix)
        starts = (lambda _, seed=seed: Lookup(random_probabilities(seed)) for seed in range(8))
        return [best_hypotheses(start, [6], search)[0] for start in starts]

    batched = search_each()
    with replacing({part: part.plain}):
        plain = search_each()
    assert [(h.tokens, h.cut) for h in plain] == [(h.tokens, h.cut) for h in batched]
    assert [h.score for h in plain] == pytest.approx([h.score for h in batched], abs=1e-5)


@pytest.mark.parametrize(("width", "penalty"), [(3, 0), (3, 1), (20, 0.5)])
def test_sentences_searched_together_find_what_the_plain_search_does(width, penalty):
    probabilities, limits = random_probabilities(0), [3, 7, 5, 8, 1, 6] * 2
    decoder = Lookup(probabilities)
    decoder.rows = [(-1 - number,) for number in range(len(limits))]  # each has its own model
    found = batched_beam_search(decoder, limits, Search(width, penalty))
    for number, limit in enumerate(limits):

        def expected(prefix, number=number):
            return list(map(math.log, probabilities((-1 - number, *prefix))))

        assert found[number][0].tokens == beam_search(expected, END, width, limit, penalty)[0]


def test_a_hopeless_hypothesis_is_not_extended():
    decoder = Lookup(table({(): [0.5, 0.499, 0.001]}))
    batched_beam_search(decoder, [3], Search(3))
    assert decoder.rows == [(A,)]


def test_the_search_goes_on_while_a_longer_hypothesis_can_overtake():
    probabilities = table({(): [0.55, 0.45, 0.0], (A,): [0.0, 0.0, 1.0]})
    assert batched_beam_search(Lookup(probabilities), [9], Search(2, 1))[0][0].tokens == (A, B, END)
    assert batched_beam_search(Lookup(probabilities), [9], Search(2, 0))[0][0].tokens == (END,)


GARDEN_PATH = table({(): [0.0, 0.6, 0.4], (A,): [0.4, 0.3, 0.3]})


def test_a_reference_is_a_search_error_or_a_model_error():
    narrow = trace_search(generation(GARDEN_PATH), Search(1, 0), reference="b")
    assert (narrow.finished[0].text, narrow.verdict.error, narrow.verdict.fell_at) == (
        "a",
        "search",
        1,
    )
    assert narrow.verdict.reference.hypothesis.log_probability == pytest.approx(math.log(0.4))
    wide = trace_search(generation(GARDEN_PATH), Search(2, 0), reference="aa")
    assert (wide.finished[0].text, wide.greedy.text) == ("b", "a")
    assert (wide.verdict.error, wide.verdict.fell_at) == ("model", 2)
    assert trace_search(generation(GARDEN_PATH), Search(2, 0), "b").verdict.error == ""


def test_the_trace_records_each_candidates_fate_and_probability():
    first, second = trace_search(generation(GARDEN_PATH), Search(2, 0)).steps
    assert [(c.piece, c.fate) for c in first] == [("a", Fate.KEPT), ("b", Fate.KEPT)]
    assert [c.fate for c in second] == [Fate.FINISHED] * 2 + [Fate.PRUNED] * 2
    assert [math.exp(c.log_probability) for c in second] == pytest.approx([1, 0.4, 0.3, 0.3])
    assert [math.exp(c.total) for c in second] == pytest.approx([0.4, 0.24, 0.18, 0.18])


def test_a_threshold_prunes_and_a_prefix_forces():
    pruned = trace_search(generation(GARDEN_PATH), Search(2, 0, threshold=0.3))
    assert pruned.steps[0][1].fate is Fate.BEHIND
    assert pruned.finished[0].text == "a"
    forced = trace_search(generation(GARDEN_PATH), Search(2, 0, prefix=(A, B)))
    assert forced.finished[0].text == "ab"
    with pytest.raises(InputError, match="at most 4"):
        trace_search(generation(GARDEN_PATH), Search(prefix=(A,) * 4))
