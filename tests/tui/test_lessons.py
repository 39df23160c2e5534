"""Every step of every lesson, played in the app at 80×24, with its claims checked."""

import asyncio
from unittest.mock import patch

import pytest

from nlplab.engine import messages
from nlplab.engine.lessons.course import course
from nlplab.engine.lessons.visit import UNKNOWN
from nlplab.tui.lessons.staging import picture_of

MOST_CARD_ROWS = 8  # of 22, so that the picture keeps most of the room


async def at_rest(user):
    """Quicker than `settle`, which waits for every widget to fall idle."""
    async with asyncio.timeout(240):
        while not user.pane.player.ready or user.app.background.busy:
            await asyncio.sleep(0.005)


def check_card(player, where):
    assert not player.app.error.display, f"{where}: {player.app.error.text}"
    for language in (messages.ENGLISH, messages.CHINESE):
        with patch.multiple(messages, _language=language, _catalogue=None):
            rows = player.card.renderable.rows(78)
        text = "\n".join(piece.text.plain for row in rows for piece in row)
        assert UNKNOWN not in text, f"{where}:\n{text}"
        assert len(rows) <= MOST_CARD_ROWS, f"{where}:\n{text}"


@pytest.mark.parametrize("lesson", course(), ids=lambda lesson: lesson.name)
async def test_every_step_is_true_and_fits(lesson, open_app):
    async with open_app("learn") as user:
        user.pane.play(lesson)
        player = user.pane.player
        for number, step in enumerate(lesson.steps, 1):
            where = f"step {number}, {step.title}"
            await at_rest(user)
            check_card(player, where)
            visit = player.visit
            if step.has_task:
                assert visit.is_open, f"{where}: done before the learner did anything"
                player.answer(None)
                await at_rest(user)
                assert step.ask or visit.is_done_in(picture_of(player.view)), f"{where}: undone"
                for visit.chosen in step.choices or [None]:
                    player.draw_card()
                    check_card(player, where)
            assert not visit.false_claims, f"{where}: {visit.facts} {visit.results}"
            user.pane.action_go_on()
        await at_rest(user)
        check_card(player, "the ending")
