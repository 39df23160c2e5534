import pytest

from nlplab.engine.labs.finetune.results import Answered, Tagged
from nlplab.tui.render.predictions import prediction_picture


async def test_every_view_of_the_starter_shows_something_real(open_app):
    async with open_app("bert", size=(100, 34)) as user:
        assert "by word frequency alone" in user.screen
        assert "of 12 right" in user.screen
        await user.press("enter")
        await user.type("In New York [/x]")
        assert "was “new”" in user.screen
        await user.press("right")
        assert "was “york”" in user.screen
        await user.press("v")
        assert "[CLS] → [CLS]" in user.screen
        await user.press("right")
        assert "[CLS] → in" in user.screen
        await user.press("v", "right")
        assert "bank · cosines · embeddings" in user.screen
        await user.press("enter")
        await user.type("zebra")
        assert "Give some sentences" in user.view.main.text
        await user.press("v")
        assert "has not been fine-tuned" in user.screen
        await user.press("v")
        assert "next word" in user.screen
        await user.press("k")
        assert user.screen.count("relation") == 2
        await user.press("v")
        assert "does not write" in user.screen


async def test_fine_tuning_from_the_pane(open_app):
    async with open_app("finetune") as user:
        assert "Press t to fine-tune" in user.screen and "not here yet" in user.screen
        assert not user.pane.timeline.display  # which holds the base's pre-training
        user.pane.training.start({"data": "demo", "task": "qa", "steps": "2"})
        await user.until(lambda: user.pane.model.step == 2 and user.pane.model.lab == "finetune")
        await user.settle()
        assert "gold:" in user.screen and user.pane.timeline.display
        await user.press("down", "left_square_bracket")
        assert "2 of 200" in user.screen
        assert "at step 1" in user.screen
        await user.press("enter")
        await user.type("Who ran? || 汤姆 ran.")
        assert "汤姆 ran." in user.view.main.text


@pytest.mark.parametrize("width", [12, 40])
def test_an_answer_is_drawn_with_its_scores_at_its_ends(drawn, width):
    passage = "他住在 北京大学 near the lake."
    spans = [(0, 3), (4, 5), (5, 8), (9, 13)]
    found = Answered(
        "Where?", passage, "北京大学", 4, 8, 0.5, spans, [0, 1, 0, 0], [0, 0, 0.5, 0], 1
    )
    lines = drawn(prediction_picture(found), width)
    row = max(n for n, line in enumerate(lines) if "北" in line)
    assert lines[row - 1].index("█") == 7  # three wide characters and a space
    assert "▄50%" in "".join(lines[row + 1 :])


def test_tags_stand_under_their_words(drawn):
    found = Tagged(["我", "[CLS]", "爱"], ["PRON", "X", "VERB"], [1, 0.5, 1])
    assert drawn(prediction_picture(found)) == ["我    [CLS]  爱", "PRON  X      VERB", "      50%"]
