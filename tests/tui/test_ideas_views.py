"""The lessons' own pictures: their keys, their size and their figures."""

import pytest

from nlplab.engine.ideas import by_hand, norms, symmetry
from nlplab.engine.lessons.course import find_lesson
from nlplab.tui.render.figures.page import drawn as figure_of
from nlplab.tui.render.figures.parts import has_figure, parts_of
from nlplab.tui.render.ideas.by_hand import ByHandPicture, arithmetic
from nlplab.tui.render.ideas.norms import NormsPicture
from nlplab.tui.render.ideas.symmetry import RacePicture

BESIDE_A_LESSON = 76, 10  # the least room that a picture gets at 80×24


def test_the_arithmetic_shown_comes_out_as_it_says():
    worked = by_hand.work_through(0, 0)
    shown = {line.name: arithmetic(worked, line) for line in by_hand.lines()}
    assert shown["sums"] == "1×1 + 2×1 + (-1) = 2"
    assert shown["probs"] == "e^2 / (e^2 + e^1) = 0.73"
    assert shown["loss"] == "-ln 0.27 = 1.31"
    assert shown["d_hidden"] == "0.73×1 + (-0.73)×0 = 0.73"


@pytest.mark.parametrize("colour", [True, False])
def test_pictures_fit_beside_a_lesson_and_survive_any_size(drawn, colour):
    worked = by_hand.work_through(1, 3)
    pictures = [ByHandPicture(worked, done) for done in range(len(by_hand.lines()) + 1)]
    pictures += [RacePicture(symmetry.race(0), 30), NormsPicture(norms.both_norms("first"), (3, 3))]
    for picture in pictures:
        assert len(drawn(picture, *BESIDE_A_LESSON, colour)) == BESIDE_A_LESSON[1]
        assert any(drawn(picture, 20, 3, colour)) and len(drawn(picture, 196, 54, colour)) == 54


async def test_keys_change_the_pictures_and_figures_hold_the_same_numbers(open_app):
    async with open_app("learn") as user:
        for name, keys, shown in (
            ("backprop", ["end", "u"], "after 1 update"),
            ("symmetry", ["end", "r"], "100% right"),
            ("units", ["end", "r"], "0.663"),
            ("norms", ["down", "right", "n", "n"], "3-3 = 0.00"),
            ("depth", ["r", "n"], "1 goes in, 2.7 comes out"),
        ):
            await user.choose(name)
            assert shown not in user.screen
            await user.press(*keys)
            assert shown in user.screen
            assert has_figure(user.view.main.renderable) or name == "backprop"
        with figure_of(list(parts_of(user.view.main.renderable))) as figure:
            (axes,) = figure.axes
            assert axes.get_xlabel() == "layer"
            assert list(axes.lines[0].get_ydata()) == user.view.found.chosen.activations


async def test_the_cell_view_follows_the_token_that_is_chosen(open_app):
    async with open_app("translator", "translator-zh-en-lstm") as user:
        await user.choose("cell")
        await user.press("down")
        assert "keeps of 昨天" in user.screen and "+9 </s>" in user.screen
        assert has_figure(user.view.main.renderable)
        await user.press("up", "up")
        assert "keeps of </s>" in user.screen and user.view.stepper.length == 0
        await user.press("n")
        assert "keeps of <s>" in user.screen and "▁library" in user.screen


async def test_a_task_is_not_done_on_other_words_than_its_outcome_speaks_of(open_app):
    async with open_app("learn") as user:
        user.pane.play(find_lesson("word-vectors"))
        player = user.pane.player
        await user.until(lambda: player.ready)
        player.go_to(2)
        await user.until(lambda: player.ready)
        await user.press("i")
        await user.type("cat dog")
        await user.press("n", "n")
        assert "Learnt vectors" in user.screen
        assert player.visit.is_open and not user.app.error.display
