"""Every step of every lesson, played in the app at 80×24, with its claims checked."""

import asyncio
from unittest.mock import patch

import pytest
from textual.screen import Screen

from nlplab.assets import ASSETS
from nlplab.engine import messages
from nlplab.engine.exercises.catalogue import all_sheets
from nlplab.engine.lessons.course import course, find_lesson
from nlplab.engine.lessons.progress import next_lesson, take_first_offer
from nlplab.engine.lessons.visit import UNKNOWN
from nlplab.tui.app import LabApp
from nlplab.tui.lessons.staging import picture_of
from nlplab.tui.widgets.offer import begin_with_offer

MOST_CARD_ROWS = 8  # of 22, so that the picture keeps most of the room


async def at_rest(user):
    """Quicker than `settle`, which waits for every widget to fall idle."""
    async with asyncio.timeout(240):
        while user.app.background.busy or (user.pane.player and not user.pane.player.ready):
            await user.app.background.idle()
            await asyncio.sleep(0.01)


def check_card(player, where):
    assert not player.app.error.display, f"{where}: {player.app.error.text}"
    for language in (messages.ENGLISH, messages.CHINESE):
        with patch.multiple(messages, _language=language, _catalogue=None):
            rows = player.card.renderable.rows(78)
        text = "\n".join(piece.text.plain for row in rows for piece in row)
        assert UNKNOWN not in text, f"{where}:\n{text}"
        assert len(rows) <= MOST_CARD_ROWS, f"{where}:\n{text}"


@pytest.mark.parametrize("lesson", course(), ids=lambda lesson: lesson.name)
async def test_every_step_is_true_and_fits(lesson, open_app, monkeypatch):
    # Every picture is still laid out and drawn. Joining them into frames would double the time.
    monkeypatch.setattr(Screen, "_compositor_refresh", lambda screen: None)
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
                if step.do:
                    picture = picture_of(player.view)
                    assert visit.is_done_in(picture) and not visit.strays_in(picture), where
                for visit.chosen in step.choices or [None]:
                    player.draw_card()
                    check_card(player, where)
            assert not visit.false_claims, f"{where}: {visit.facts} {visit.results}"
            user.pane.action_go_on()
        await at_rest(user)
        check_card(player, "the ending")


def test_the_course_is_whole_and_every_exercise_has_its_place():
    assert [lesson.number for lesson in course()] == list(range(1, len(course()) + 1))
    assert sorted(name for lesson in course() for name in lesson.exercises) == sorted(all_sheets())
    for lesson in course():
        assert lesson.exercises and lesson.code and 5 <= lesson.minutes <= 10
        assert sum(step.has_task for step in lesson.steps) > len(lesson.steps) / 2


@pytest.mark.parametrize("count", [2, 3])
def test_the_right_choice_has_no_usual_place_or_length(count):
    asked = [s.choices for lesson in course() for s in lesson.steps if len(s.choices) == count]
    guesses = [[choices[place] for choices in asked] for place in range(count)]
    for pick in (min, max):
        guesses.append([pick(choices, key=lambda each: len(each.label)) for choices in asked])
    for guessed in guesses:
        assert sum(bool(choice.right) for choice in guessed) / len(asked) < 1 / count + 0.15


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ('text = "The dog chased a cat"', 'text = "Dogs bark"'),  # as if the model had changed
        ("['det', 'nsubj',", "['nsubj', 'det',"),
        ("trace.tree.labels", "trace.tree.labels[9]"),
    ],
)
async def test_a_false_claim_is_found_and_shown(true, false, open_app, tmp_path):
    source = (ASSETS / "lessons" / "03-dependency-parsing.toml").read_text("utf-8")
    (path := tmp_path / "mine.toml").write_text(source.replace(true, false, 1), "utf-8")
    async with open_app("learn", path) as user:
        await user.until(lambda: "not the one that the text describes" in user.screen)
        assert user.pane.player.visit.false_claims == user.pane.player.visit.step.claims


PARSER = 'view = "parser.SentenceView"\nmodel = "parser-en"\n'
DEPTH = 'view = "ideas.depth.DepthView"\n'
BEAM = 'view = "beam.BeamView"\nmodel = "translator-zh-en"\n'
FAULTY_STEPS = {
    'view = "ending.EndingView"': "cannot show the view",
    'view = "ideas.idea.IdeaView"': "cannot show the view",
    'view = "..app.LabApp"': "cannot show the view",
    'view = "parser.SentenceView"': "needs a `model`",
    'view = "experiments.FullView"\ntext = "mine.toml"': "cannot show mine.toml",
    'view = "grid.SearchView"\ntext = "maze/../../../mine"': "No puzzle is called",
    DEPTH + 'set.tooltip = "[@click=app.quit]x"': "no setting called",
    DEPTH + "set.depth = 1000000": "cannot set depth",
    DEPTH + 'set.gain = "much"': "cannot set gain",
    DEPTH + 'keys = ["t"]': "does nothing in this view",
    DEPTH + 'facts.title = "view.app.title"': "DepthView offers no app",
    BEAM + "set.search = { widht = 1 }": "cannot set search",
    PARSER + 'claims = ["found.trace.tree.lables == []"]': "offers no lables",
    'view = "ideas.units.UnitsView"\nset.curve = "square"': "cannot be shown as the lesson sets it",
    'view = "codes.CodesView"\nmodel = "vectors-en"\nset.kind = "?"': "cannot be shown as",
    'view = "vectors.MapView"\nmodel = "vectors-en"\nset.map = 1': "no setting called",
    DEPTH + "set = { depth = 3, gain = nan }": "cannot set gain",
}


async def test_a_strangers_lesson_can_only_show_pictures_and_text(open_app, tmp_path):
    words = "[/x] [@click=app.quit]\\u001b[2J"
    source = f'title = "{words}"\nabout = "A"\nrecap = "R"\n'
    for step in FAULTY_STEPS:
        source += f'[[steps]]\ntitle = "T"\nsay = "{words}"\n{step}\n'
    (path := tmp_path / "mine.toml").write_text(source)
    async with open_app("learn", path) as user:
        for step, message in FAULTY_STEPS.items():
            await at_rest(user)
            assert user.app.error.display and message in user.app._error_text, step
            user.app.action_dismiss_error()
            user.pane.action_go_on()
        await user.until(lambda: "[/x] [@click=app.quit]␛[2J" in user.screen)


async def test_a_learner_answers_does_a_task_leaves_and_comes_back(open_app):
    lesson = find_lesson("dependency-parsing")

    async def press(*keys, then):
        await user.press(*keys)
        await user.until(lambda: then in user.screen)
        await at_rest(user)

    async with open_app("learn") as user:
        user.pane.play(lesson)
        await press(then="nsubj")
        await press("enter", then='head of "very"')
        assert "advmod" not in user.screen  # the picture does not give it away
        await press("ｃ", then='There is no "very cat"')  # in an input method's full width
        assert "advmod" in user.screen
        await press("enter", then="until the first arc")
        await press("right", then="move 2/8")
        assert user.pane.player.visit.is_open
        await press("right", then="✓ Done.")
        await press("enter", then="Which move")
        row = next(y for y, line in enumerate(user.screen.split("\n")) if " a  LEFT" in line)
        await user.pilot.click(offset=(user.screen.split("\n")[row].index("LEFT"), row))
        await press(then="Right: LEFT")
        await press("i", then="esc cancel")
        await user.type("我喜欢 [/x] 猫")
        await press(then="parser-zh")
        await press("escape", then="go on from step 4")
    async with open_app("learn", size=(160, 48)) as user:
        await press("enter", then="Which move")
        user.pane.player.go_to(len(lesson.steps))
        await press(then="Exercise 1 of 3")
        assert "def oracle" not in user.screen
        await press("c", then="def oracle")
        await press("right", "x", then="Not started")
        assert user.view.chosen == "oracle"
        await press("escape", then="1 of 14 lessons done")
        assert next_lesson().name == "subwords"


async def test_a_learner_who_strays_or_overshoots_is_not_left_stuck(open_app):
    async with open_app("learn") as user:
        user.pane.play(find_lesson("two-layer-network"))
        await at_rest(user)
        (player := user.pane.player).go_to(1)
        await at_rest(user)
        await user.press("u")
        await user.until(lambda: "changed the picture" in user.screen)
        await user.press("p")
        await user.until(lambda: "changed the picture" not in user.screen)
        await at_rest(user)
        assert (player.index, user.view.updates) == (1, 0)
        await user.press("a", "p")  # from the answer, back to its question
        await user.until(lambda: "What does the second unit get?" in user.screen)
        player.go_to(2)
        await at_rest(user)
        for _press in range(user.view.stepper.length + 1):
            user.view.stepper.step(1)
        await user.until(lambda: "✓ Done." in user.screen)


async def test_the_course_comes_back_with_the_lesson_in_sight(open_app):
    async with open_app("learn") as user:
        user.pane.play(find_lesson("fractional-programming"))
        await at_rest(user)
        await user.press("escape")
        await user.until(lambda: "· 14 Fractional" in user.screen)


async def test_the_line_that_f_crosses_is_labelled_zero(open_app):
    async with open_app("learn") as user:
        user.pane.play(find_lesson("fractional-programming"))
        await at_rest(user)
        user.pane.player.go_to(1)  # so low a plot that 0 and the least value share a row
        await user.until(lambda: "┼" in user.screen)
        assert " 0┼" in user.screen


async def test_keys_that_come_in_a_burst_end_on_the_right_picture(open_app):
    async with open_app("learn") as user:
        user.pane.play(find_lesson("bert"))
        await user.settle()
        for key in ("enter", "enter", "enter", "enter", "p", "p", "enter", "enter", "enter"):
            user.app.simulate_key(key)
        await user.until(lambda: "[los] Angeles" in user.screen)
        assert not user.pane.player.visit.false_claims
        for key in ("enter", "escape"):  # leaving while a picture is on its way
            user.app.simulate_key(key)
        await user.until(lambda: "lessons done" in user.screen)
        await user.settle()
        assert user.view is user.app.focused is user.pane.views[0]


@pytest.mark.parametrize(("key", "then"), [("escape", "Tree"), ("0", "1 A two-layer")])
async def test_the_first_lesson_is_offered_once(key, then, user_of):
    for is_first in (True, False):
        app = LabApp("parser", begin_with_offer)
        async with app.run_test() as pilot:
            await (user := user_of(app, pilot)).settle()
            assert ("New here?" in user.screen) == is_first
            if is_first:
                await user.press(key)
                await user.until(lambda user=user: then in user.screen and "New" not in user.screen)
                assert bool(app.query("Player")) == (key == "0")


async def test_the_offer_shows_the_way_to_chinese_and_is_made_again_in_it(user_of):
    app = LabApp("parser", begin_with_offer)
    async with app.run_test() as pilot:
        await (user := user_of(app, pilot)).settle()
        assert "first short lesson" in user.screen and "ctrl+l 中文" in user.screen
        await user.press("ctrl+l")
        await pilot.press("enter")
    assert app.restarts_in == "zh" and take_first_offer()


async def test_a_stepper_opens_on_its_result_and_then_takes_the_first_step(open_app):
    async with open_app("parser") as user:
        for pane, unit in (("2", "move"), ("6", "pop")):
            await user.press(pane)
            await user.until(lambda unit=unit: f"the result; → for {unit} 1/" in user.screen)
            await user.press("right")
            assert user.view.stepper.position == 1 and "the result" not in user.screen
