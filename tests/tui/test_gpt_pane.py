"""The GPT pane, on a tiny run with three checkpoints, against what the model says when asked."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len
from textual import events

from nlplab.engine.decoding.sampling import Sampling, distribution
from nlplab.engine.destination import Destination
from nlplab.engine.export import export_run
from nlplab.engine.inspect.protocols import HasLens, Samples
from nlplab.engine.models import find_model, open_model
from nlplab.tui.render.lens import whole_lens
from nlplab.tui.render.prose import wrap
from nlplab.tui.render.samples import Passages
from nlplab.tui.render.sampling import DrawPicture
from nlplab.tui.render.writing import Writing
from nlplab.tui.views.samples import SamplesView

RUN = Path(__file__).parents[1] / "fixtures" / "gpt"
ODD = "[/x] 苹果 \x1b[2J e\u0301 C:\\new"


async def click_on(user, words):
    picture = user.view.main
    y, row = next((y, row) for y, row in enumerate(picture.text.split("\n")) if words in row)
    await user.pilot.click(picture, offset=(cell_len(row[: row.index(words)]) + 2, y + 1))
    await user.settle()


@pytest.mark.parametrize("width", [1, 2, 7, 30])
def test_wrapping_loses_nothing_and_keeps_each_letter_with_its_token(width):
    tokens = ("The", " un", "believable", "\n", "\n", "  苹", "果", "。", "e", "\u0301", "\t\x1b")
    lines = wrap(tokens, width)
    found = [""] * len(tokens)
    for line in lines:
        assert line[-1].x + line[-1].width <= max(2, width)
        for run in line:
            found[run.token] += run.text
    wanted = ["The", "un", "believable", "↵", "↵", "苹", "果", "。", "e\u0301", "", "⇥␛"]
    assert [text.strip() for text in found] == wanted
    assert all("↵" not in run.text for line in lines for run in line[:-1])


def test_the_strip_gives_each_token_its_share_and_the_number_falls_on_the_drawn_one(drawn):
    sampling = Sampling(temperature=1, top_p=0.7)
    stages = distribution(np.log([0.25, 0.5, 0.15, 0.1]), sampling)
    picture = DrawPicture(stages, sampling, "abcd".__getitem__, 0, 0.8, rows=3)
    _, first, second, third, _, marker, strip = drawn(picture, 94, colour=False)
    assert "50%" in first and first.endswith("67%") and second.startswith("▸ a")
    assert "15%" in third and third.endswith("✕ cut")
    assert strip.rindex("├") == 2 + 60  # two thirds of 90 cells
    assert marker.index("▼") == 2 + 72 and strip[74] == "█"


def test_a_character_of_three_tokens_is_whole_at_each_of_them(drawn):
    step = DrawPicture(distribution(np.zeros(2), Sampling()), Sampling(), str)
    for position in range(5):
        writing = Writing("吃", [("果", 3), ("。", 1)], position, (), step)
        assert drawn(writing)[0] == "吃果。"
    assert writing.position_under(3, 0, 80, 20) == 3


def test_the_printed_lens_has_every_token_once(drawn):
    lens = open_model(str(RUN), HasLens).lens("the 苹果 is red and the sky is blue")
    lines = drawn(whole_lens(lens), 40)
    heads = [line.split()[1:] for line in lines if line.startswith("   after")]
    assert [token for line in heads for token in line] == lens.tokens
    assert max(map(cell_len, lines)) <= 40


async def test_samples_are_the_models_own_at_every_checkpoint(open_app):
    async with open_app("gpt", RUN, size=(140, 40)) as user:
        await user.press("r", "h")
        text, sampling = user.view.answer.subject.text, Sampling(temperature=1, seed=1)
        found = user.view.found
        assert list(found.earlier) == user.pane.model.run.checkpoints()[:-1]
        for step, sampled in (*found.earlier.items(), (150, found.samples[0])):
            wanted = open_model(f"{RUN}@{step}", Samples).sample(text, sampling, 20)
            assert sampled.tokens[:20] == wanted.tokens
        assert "earlier in its training" in user.screen
        await user.press("k", "left_square_bracket")
        assert user.screen.count("seed 1 ") == 2
        await user.press("v")
        assert user.view.sampling == sampling


async def test_a_published_models_sample_is_shown_as_it_grows(open_app, tmp_path, monkeypatch):
    export_run(find_model(str(RUN)), Destination.named(str(tmp_path / "hf")), "hf")
    grown, paint = [], SamplesView.paint

    def spy(view, sheet):
        if view.waiting and isinstance(picture := sheet.boxes[0].picture, Passages):
            grown.append(picture.passages[0].continuation)
        paint(view, sheet)

    monkeypatch.setattr(SamplesView, "paint", spy)
    async with open_app("gpt", tmp_path / "hf") as user:
        whole = user.view.found.samples[0].continuation
        assert grown and all(map(whole.startswith, grown)) and len(grown[0]) < len(whole)
        assert "writing…" not in user.screen and "Samples · hf ─" in user.screen


async def test_a_narrow_run_panel_still_names_bits_a_byte(open_app):
    async with open_app("gpt", RUN, size=(80, 24)) as user:
        assert "bits/B " in user.screen


async def test_steering_a_sample_by_key_and_by_mouse(open_app):
    async with open_app("gpt", RUN, size=(130, 40)) as user:
        await user.choose("sampling")
        view, model = user.view, open_model(str(RUN), Samples)
        first = view.found.sampled
        await user.press("right", "right")
        stages = distribution(first.draws[2].logits, first.sampling)
        other = int(stages.tokens[stages.rank_of(first.tokens[2]) + 1])
        await user.press("down")
        steered = model.sample(first.prompt, first.sampling, 9, [*first.tokens[:2], other])
        assert view.found.sampled.tokens[:9] == steered.tokens != first.tokens[:9]
        assert "your choice" in user.screen and "greedy" in user.screen

        await click_on(user, "━━")  # the temperature's slider, at its left end
        assert view.sampling == replace(first.sampling, temperature=0)
        assert view.found.sampled.tokens[:3] == [*first.tokens[:2], stages.tokens[0]]
        await click_on(user, f"  {model.label(int(stages.tokens[3]))} ")
        assert view.found.sampled.tokens[2] == stages.tokens[3]
        await click_on(user, first.prompt[:5])
        assert view.stepper.position == 0 and "▼" not in view.main.text
        await user.press("u", "h", "h", "h", "h")
        assert view.found.sampled.tokens == first.tokens


async def test_keys_that_come_faster_than_the_model_lose_no_choice(open_app):
    async with open_app("gpt", RUN) as user:
        await user.choose("sampling")
        view = user.view
        view.action_choose(1)
        view.action_choose(1)
        [chosen] = view.kept
        view.action_step(1)
        view.redraw()
        assert "Writing…" in view.main.text
        view.action_choose(1)
        view.action_heat(1)
        await user.settle()
        assert view.found.sampled.tokens[0] == chosen and view.stepper.position == 2


@pytest.mark.parametrize("size", [(160, 48), (40, 12)])
async def test_every_view_shows_odd_text_as_text(open_app, size):
    async with open_app("gpt", RUN, size=size) as user:
        user.pane.open_text(f"{ODD}\nand 😀 ", "-")
        for view in user.pane.views[:5]:
            await user.choose(view.NAME)
            await user.press("down")
            assert view.found, view.refusal
            assert "\ufffd" not in user.screen and "\x1b" not in user.screen
            if view.NAME in ("samples", "surprise") and size[0] > 40:
                assert "[/x] 苹果 ␛[2J e\u0301 C:\\new↵" in view.main.text
            await user.press("k")
            assert view.pinned_answer and "\ufffd" not in user.screen


async def test_line_breaks_and_spaces_in_the_prompt_reach_the_model(open_app):
    async with open_app("gpt", RUN) as user:
        user.pane.post_message(events.Paste(" a\r\n\tb"))
        await user.settle()
        await user.press("ctrl+n", "space", "enter")
        assert user.view.found.samples[0].prompt == " a\n\tb\n "
        assert "›  a↵⇥b↵" in user.screen


async def test_surprise_and_the_lens_read_out_what_is_pointed_at(open_app):
    async with open_app("gpt", RUN, size=(130, 40)) as user:
        user.pane.open_text("the cat zebra", "-")
        await user.choose("surprise")
        parts = user.view.found.parts
        assert f"loss {max(part.loss or 0 for part in parts):.2f}" in user.view.below.text
        await click_on(user, "z")
        at = next(n for n, part in enumerate(parts) if "z" in part.text)
        assert f"loss {parts[at].loss:.2f}" in user.view.below.text
        await user.choose("lens")
        await click_on(user, "z")
        await user.press("up")
        guess = user.view.found.layers[1][user.view.found.tokens.index("z")]
        assert f"layer 1: {guess.label} " in user.screen


async def test_induction_follows_the_run_and_offers_the_demo(open_app, monkeypatch):
    async with open_app("gpt", RUN) as user:
        await user.choose("induction")
        untrained = user.view.found.by_step[0]
        assert untrained.repeat_loss == pytest.approx(math.log(320), abs=0.5)
        await user.pilot.click(user.view.main, offset=(8, 4))
        await user.settle()
        assert user.pane.model.step == 0 and f"then {untrained.repeat_loss:.2f}" in user.screen
        started = []
        monkeypatch.setattr(user.pane.training, "start", started.append)
        await user.press("r")
        assert started[0]["demo"] == "repeats"
