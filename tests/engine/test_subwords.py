import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from nlplab.engine.data.subwords import Subwords
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.inspect.attention_map import AttentionMap

TEXTS = ["the cat sat on the mat, aaaa", "苹果电脑很好。 我爱苹果", "that's the other cat"] * 3
SUBWORDS = Subwords.learn(TEXTS, 60, ["[CLS]"])
TYPED = st.text() | st.text("the cats aa苹果电脑 ▁\n")


@given(TYPED)
@example(" 苹果  [CLS] <0x41> ▁ \t")
def test_any_text_round_trips(text):
    ids = SUBWORDS.encode(text)
    assert SUBWORDS.decode(ids) == text
    assert 0 not in ids
    assert Subwords(**SUBWORDS.to_json()).encode(text) == ids


@given(TYPED)
def test_merging_step_by_step_ends_where_the_library_does(text):
    assert SUBWORDS.merge_steps(text)[-1].pieces == [
        SUBWORDS.pieces[i] for i in SUBWORDS.encode(text)
    ]


def test_pieces_group_into_words():
    tokens = SUBWORDS.tokens([0, *SUBWORDS.encode("the catsup, 苹果电脑 ñu"), 0])
    assert "".join(tokens.words[1:-1]) == "thecatsup,苹果电脑ñu"
    assert tokens.words[:4] == ["[CLS]", "the", "catsup", ","]
    assert len(tokens.pieces) > len(tokens.words)


def test_rows_still_sum_to_one_by_words_and_masks_survive():
    tokens = Tokens.of("苹果 电脑", list("苹果电脑"), [(0, 1), (1, 2), (3, 4), (4, 5)])
    hidden = np.triu(np.ones((4, 4), bool), 1)
    weights = (~hidden / (~hidden).sum(1, keepdims=True)).astype(np.float32)[None, None]
    merged = AttentionMap("decoder", tokens, tokens, weights, hidden).merged()
    assert merged.keys.pieces == ["苹果", "电脑"]
    np.testing.assert_allclose(merged.weights[0, 0], [[1, 0], [7 / 12, 5 / 12]], atol=1e-6)
    assert merged.masked.tolist() == [[False, True], [False, False]]
