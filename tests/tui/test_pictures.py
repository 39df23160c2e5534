import math
import random
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest
from rich.cells import cell_len

from nlplab.engine.data.treebank import Tree
from nlplab.engine.destination import Destination
from nlplab.tui.render.canvas import Canvas
from nlplab.tui.render.curve import GUTTER, Curve, Series, smoothed
from nlplab.tui.render.export import export_picture
from nlplab.tui.render.tree import TreePicture


def tree(words, heads):
    return Tree(words.split(), ["X"] * len(heads), heads, ["dep" if h else "root" for h in heads])


def column(line, text):
    return cell_len(line[: line.index(text)])


def test_arrows_stand_over_chinese_words(drawn):
    *_, arrows, words, _, _ = drawn(TreePicture(tree("我们 爱 NLP", [2, 0, 2])), width=40)
    tips = [x for x, glyph in enumerate(arrows) if glyph == "▼"]
    for tip, word in zip(tips, ["我们", "爱", "NLP"], strict=True):
        assert column(words, word) <= tip < column(words, word) + cell_len(word)


def test_crossing_arcs_cross(drawn):
    assert drawn(TreePicture(tree("a b c d", [3, 4, 0, 3])))[:5] == [
        "           │",
        "      ╭────┼────╮",
        " ╭────┼───╮│╭───┼╮",
        " ▼    ▼   │▼│   │▼",
        " a    b    c     d",
    ]


@pytest.mark.parametrize("width", [30, 80])
def test_sixty_words_go_down_the_page_and_fit(drawn, width):
    words = " ".join(f"词{n}" for n in range(60))
    lines = drawn(TreePicture(tree(words, [60] * 59 + [0])), width=width)
    assert len(lines) == 60
    assert max(map(cell_len, lines)) <= width
    assert len({column(line, f"词{n}") for n, line in enumerate(lines)}) == 1


def test_wrong_arcs_are_marked_without_colour(drawn):
    labels = drawn(TreePicture(tree("a b c", [2, 0, 2]), wrong=[3]), colour=False)[-2]
    assert labels.split() == ["dep", "root", "✕dep"]


def test_users_text_stays_text_on_screen_and_in_exports(drawn, tmp_path):
    picture = TreePicture(tree("[CLS] [/x] a\x1b[2Jb <script>&", [2, 0, 2, 2]))
    assert drawn(picture)[-3].split() == ["[CLS]", "[/x]", "a␛[2Jb", "<script>&"]
    for kind in ("svg", "html", "txt"):
        export_picture(picture, Destination(tmp_path / f"tree.{kind}"), 80)
        text = (tmp_path / f"tree.{kind}").read_text()
        assert all(word in unescape(text) for word in ("[CLS]", "a␛[2Jb", "<script>&"))
        assert kind == "txt" or "<script>" not in text
        assert "http" not in text.replace("http://www.w3.org", "")  # it loads nothing
    ElementTree.parse(tmp_path / "tree.svg")


def test_overwriting_wide_characters_keeps_rows_whole():
    canvas, chance = Canvas(9, 1), random.Random(0)
    for _ in range(500):
        canvas.put(chance.randint(-2, 9), 0, "".join(chance.choices(["我", "a", "e\u0301"], k=2)))
        assert cell_len("".join(canvas.glyphs[0])) == 9


def test_smoothing_does_not_change_the_past():
    values = np.random.default_rng(0).random(100_000)
    np.testing.assert_allclose(smoothed(values, 30)[:10_000], smoothed(values[:10_000], 30))
    assert smoothed(values, 30)[5000] == pytest.approx(values[4971:5001].mean())


def test_one_spike_in_a_hundred_thousand_points_shows(drawn):
    values = np.ones(100_000)
    values[50_000] = 9
    top = drawn(Curve([Series(values, smooth=30)]), width=46, height=8)[0]
    assert top[:GUTTER].strip() == "9┤"
    assert [x for x, glyph in enumerate(top[GUTTER:]) if glyph != " "] in ([19], [20])


@pytest.mark.parametrize("log", [False, True])
def test_the_first_bad_step_is_marked(drawn, log):
    lines = drawn(Curve([Series([1, 2, math.inf, math.nan], smooth=30)], log=log), height=6)
    assert "not finite at 3 ✕" in lines[0]


def test_an_early_bad_step_leaves_the_axis_readable(drawn):
    top = drawn(Curve([Series([9, math.nan, *[1] * 1000])]), height=6)[0]
    assert top.strip().startswith("9┤✕ not finite at 2")


def test_a_narrow_curve_gives_only_the_bad_steps_number(drawn):
    top = drawn(Curve([Series([9, *[1] * 600, math.nan, *[1] * 400])]), width=26, height=6)[0]
    assert top.strip().startswith("9┤") and top.strip().endswith(" 602 ✕")


def test_smoothing_leaves_a_constant_curve_flat(drawn):
    rates = [0.1] * 5000
    assert drawn(Curve([Series(rates, smooth=200)])) == drawn(Curve([Series(rates)]))


def test_the_linux_console_gets_no_braille(drawn, monkeypatch):
    monkeypatch.setenv("TERM", "linux")
    text = "".join(drawn(Curve([Series([3, 1, 2])]), height=6))
    assert "·" in text
    assert not any("\u2800" <= glyph <= "\u28ff" for glyph in text)
