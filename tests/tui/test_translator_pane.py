from dataclasses import replace

import numpy as np
from rich.cells import cell_len

from nlplab.tui.render.heatmap import Heatmap, Whole


def test_a_long_heatmap_scrolls_under_its_labels(drawn):
    labels = [f"词{n}" for n in range(512)]
    heatmap = Heatmap(np.eye(512, dtype=np.float32), labels, labels, cursor=(300, 400))
    lines = drawn(heatmap, 40, 12)
    assert len(lines) == 12 and max(map(cell_len, lines)) <= 40
    assert lines[-1].lstrip().startswith("词300") and "[]" in lines[-1]
    assert heatmap.layout(40, 12).cell_at(cell_len(lines[-1].split("[")[0]), 11) == (300, 400)
    small = replace(
        heatmap, values=heatmap.values[:2, :40], rows="ab", columns=labels[:40], cursor=None
    )
    assert "".join(drawn(Whole(small), 40, colour=False)).count("██") == 2


def test_masked_zero_and_full_cells_differ_without_colour(drawn):
    values, hidden = np.array([[1, 0, 0]], np.float32), np.array([[False, False, True]])
    row = drawn(Heatmap(values, ["[CLS]"], ["a", "b", "\x1b"], hidden), colour=False)
    assert "␛" in row[0]
    assert row[1].split() == ["[CLS]", "█████", "·", "╱╱╱╱╱"]


async def test_attention_can_be_explored_and_a_head_switched_off(open_app):
    async with open_app("translator") as user:
        view = user.view
        await user.until(lambda: view.map is not None)
        await user.press("down", "right", "h")
        assert f"{view.map.weights[1, 0, 1, 1]:.3f}" in user.screen
        await user.press("d")
        assert "head 1 (off)" in user.screen and "every head on" in user.screen
        await user.press("a", "right", "up", "a", "n", "n")
        assert "decoder self-attention · layer 1, head 2" in user.screen and "╱" in user.screen
        await user.press("enter")
        await user.type("[CLS] 猫 [/x]")
        await user.press("n", "n", "w")
        assert "CLS" in view.map.keys.pieces
        await user.press("k")
        assert "Side by side" in user.screen


async def test_the_beam_can_be_stepped_and_steered(open_app):
    async with open_app("translator") as user:
        await user.press("v")
        beam = user.view
        await user.until(lambda: beam.found is not None)
        await user.press("w", "home", "right")
        assert "step 1 " in user.screen and user.screen.count("kept") == 5
        await user.press("down", "g")
        assert beam.found.finished[0].hypothesis.tokens[0] == beam.prefix[0]
        await user.press("u", "r")
        await user.type("Cats fly.")
        assert "Fell off at step 1" in user.screen
        await user.press("y")
        await user.type("Your friend")
        assert beam.found.finished[0].text.startswith("Your friend")


async def test_every_other_view_shows_its_lesson(open_app):
    async with open_app("translator") as user:
        await user.press("v")
        for keys, expected in (
            (["v", "down"], "What would you like to drink?"),
            (["v", *["right"] * 5], "exp(score)"),
            (["v"], "mean loss"),
            (["v", "n"], "Subwords of the target"),
            (["v"], "positional encoding"),
        ):
            await user.press(*keys)
            assert expected in user.screen
