import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from nlplab.engine.labs.vectors.projection import WordMap
from nlplab.tui.render.pixels import Gallery
from nlplab.tui.render.theme import DARK, make_console
from nlplab.tui.render.word_map import MapPicture

CONSOLE = make_console(DARK, color_system="truecolor")


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=30),
    st.integers(2, 12),
)
def test_no_label_is_overprinted_and_none_goes_missing_unsaid(points, height):
    words = [f"[我{n}]" for n in range(len(points))]
    canvas = MapPicture(WordMap(words, [0] * len(words), np.float32(points), 1)).draw(
        40, height, CONSOLE
    )
    lines = ["".join(row) for row in canvas.glyphs]
    missing = sum(word not in "\n".join(lines) for word in words)
    assert not missing or f"no room for {missing} more" in lines[-1]
    assert {cell_len(line) for line in lines} == {40}


def test_a_tile_shows_its_pixels_with_and_without_colour(drawn):
    image = np.zeros((1, 3, 8, 8))
    image[0, 0, 0::2], image[0, 2, 1::2] = 248, 248
    style = Gallery(image, largest=8).draw(8, 4, CONSOLE).inks[0][0]
    assert (style.color.triplet, style.bgcolor.triplet) == ((248, 0, 0), (0, 0, 248))
    image[..., 4:] = 255
    assert drawn(Gallery(image, largest=8), width=8, colour=False) == ["░░░░████"] * 4


async def test_the_vectors_pane_answers_in_every_view(open_app, tmp_path):
    async with open_app("vectors") as user:
        pane = user.pane
        assert "france" in pane.view.main.text
        await user.press("enter")
        await user.type("red blue, paris londn [/x]")
        assert "paris" in pane.view.main.text
        assert "Close spellings: london" in user.screen
        await user.press("down")
        assert "Near blue" in user.screen
        await user.choose("analogy")
        await user.press("enter")
        await user.type("take took go")
        assert "went" in pane.view.pictures[1].text
        await user.press("v", "down")
        assert "chase near chase: 0" in user.screen
        await user.press("left")
        assert "chase near cats: 1" in user.screen
        (tmp_path / "glove.txt").write_text("up 1 0\ndown -1 0\nleft 0 1\n")
        await user.choose("neighbours")
        pane.open_path(tmp_path / "glove.txt")
        await user.press("k")
        assert "-1.00" in pane.view.main.text


async def test_the_images_pane_opens_on_spirals_and_moves_through_the_run(open_app):
    async with open_app("images") as user:
        pane = user.pane
        last = pane.view.main.renderable.plane.probabilities
        await user.press("k")
        pane.timeline.go_to(0)
        await user.settle()
        assert "broken" in pane.view.main.text
        assert "╱" in pane.view.main.text
        await user.press("k")
        assert abs(pane.view.main.renderable.plane.probabilities - last).max() > 0.5
        for expected in (
            "True class down",
            "the surest first",
            "7 neighbours",
            "layer 2",
            "agrees",
        ):
            await user.press("v")
            assert expected in user.screen


async def test_t_trains_the_spirals_live(open_app, monkeypatch):
    monkeypatch.setattr("nlplab.tui.panes.images.DEMO_SECONDS", "0.2")
    async with open_app("images") as user:
        await user.press("t")
        await user.until(lambda: "images-1 at step" in user.screen and "finished" in user.screen)
        assert "Boundary" in user.screen
