import json
import sys
from fractions import Fraction
from random import Random

import numpy as np
import pexpect
import pytest
from textual import events

from nlplab.commands.tui import tui
from nlplab.engine.contest import PROBLEMS, SEARCH_PROBLEMS, find_problem
from nlplab.engine.contest.bfs import drain, zero_one_bfs
from nlplab.engine.contest.problems.tractor import Tractor
from nlplab.engine.contest.puzzles import PUZZLES
from nlplab.engine.contest.recording import Recording, race
from nlplab.engine.contest.study import study
from nlplab.tui.render.choice import WorthBars
from nlplab.tui.render.deque import DequePicture, LayersPicture, RaceTable
from nlplab.tui.render.search import Scene
from nlplab.tui.render.solved import solving_reel
from nlplab.tui.render.study import greedy_page, race_page, search_page
from nlplab.tui.render.viewport import Camera, Viewport


def written(tmp_path, text):
    path = tmp_path / "[b]in.txt"
    path.write_text(text.replace("/", "\n"))
    return path


async def test_stepping_shows_both_ends_of_the_deque(open_app, tmp_path):
    async with open_app("grid", written(tmp_path, "S./#G")) as user:
        assert "[b]in.txt 0 walls" in user.screen
        await user.press("home", "right")
        assert "push 1 on the front (free), 1 on the back (+1)" in user.screen
        lines = user.view.pictures[1].text.splitlines()
        assert "▼ r1 c2" in lines[2] and "▲ r2 c1" in lines[3]
        await user.press("v")
        assert "Dijkstra" in user.view.below.text and "0 ✓" in user.view.below.text


async def test_drawing_by_keys_and_mouse_changes_the_answer_and_saves(open_app, tmp_path):
    async with open_app("grid", written(tmp_path, "S...G")) as user:
        await user.press("v", "v", "space")
        assert user.pane.problem.rows == ["S.#.G"] and "1 wall" in user.screen
        column, row = user.view.board.viewport().place_of(3)
        await user.pilot.click(user.view.board, offset=(int(column) + 1, int(row) + 1))
        await user.settle()
        assert user.pane.problem.rows == ["S.##G"] and "2 walls" in user.screen
        await user.press("u", "h", "w")
        await user.type(str(tmp_path / "drawn.in"))
        assert (tmp_path / "drawn.in").read_text() == "..#SG\n"


async def test_a_long_search_is_recorded_between_keys_and_can_be_zoomed(open_app, tmp_path):
    fence = [(a, b) for i in range(1, 301) for a, b in ((i, 1), (i, 300), (1, i), (300, i))]
    async with open_app("grid", written(tmp_path, Tractor.of((9, 9), fence).text())) as user:
        await user.until(lambda: not user.pane.working)
        assert user.view.stepper.length > 298**2
        far = user.view.board.viewport().zoom
        await user.press("z", "z", "d", "up")
        assert user.view.board.viewport().zoom > 2 * far
        await user.press("0")
        assert user.view.board.viewport().zoom == far


async def test_a_ratio_input_finds_its_pane_and_greedy_fails(open_app, tmp_path):
    async with open_app("grid", written(tmp_path, "3 1/10 50 1/10 100 3/1 0/1/2/0 0")) as user:
        await user.until(lambda: "11/13" in user.screen)
        await user.press("d")
        assert "no choice reaches λ" in user.screen
        await user.press("v", "v")
        assert "Dinkelbach done in" in user.screen
        await user.press("v")
        assert "60 / 110" in user.screen and "Greedy loses" in user.screen
        await user.press("down")
        assert "Greedy does as well" in user.screen


async def test_ratio_opens_unsolved_and_every_view_states_its_problem_and_steps(open_app):
    async with open_app("ratio") as user:
        for _ in user.pane.views:
            await user.until(lambda: "Keep 2 of 3" in user.screen)
            assert user.view.stepper.position == 0 and "11/13" not in user.screen
            await user.press("right")
            assert user.view.stepper.position == 1
            await user.press("v")


def test_every_bar_is_named(drawn):
    plan = find_problem("plan").read((PUZZLES / "plan/river-valley.txt").read_text(), "")
    names = " ".join(drawn(WorthBars(plan, Fraction(2), []), 36, 6)[-2:]).split()
    assert sorted(map(int, names)) == list(range(1, 14))


@pytest.mark.parametrize(("width", "height"), [(3, 2), (25, 17), (30, 9), (53, 33), (200, 150)])
def test_a_board_fills_its_room_and_each_cell_is_where_it_is_said_to_be(width, height):
    board = find_problem("maze").with_marks(Random(0), ["." * width] * height, True).board()
    view = Viewport(board, Camera(), 52, 16)
    inside, cells, _, _ = view.pixels()
    assert max(inside.any(axis=0).mean(), inside.any(axis=1).mean()) >= 0.85
    if view.side == 1:
        xs, ys = view.corners(np.arange(board.cells))
        assert cells[ys, xs].tolist() == list(range(board.cells))


async def test_an_input_of_two_problems_is_asked_about(open_app, tmp_path):
    async with open_app("ratio", written(tmp_path, "2 1 1 1 2 2 0 0")) as user:
        assert "Which problem?" not in user.screen and "dropping-tests" in user.screen
    async with open_app("ratio", written(tmp_path, "2 1 5 1 2 1 3")) as user:
        assert "Which problem?" in user.screen and "earthquake" in user.screen
        await user.press("down", "enter")
        assert user.pane.problem.NAME == "sightseeing"


def test_without_colour_walls_layers_and_the_route_have_their_own_glyphs(drawn):
    maze = find_problem("maze").read("S.#.G\n..#..\n..#..", "")
    kept = drain(Recording.of(maze, maze.graph(), zero_one_bfs))
    scene = Scene(maze, maze.board(), drain(maze.solving()), kept)
    start, end = (
        drawn(scene.picture(scene.search_panels(time), Camera()), 10, 3, colour=False)
        for time in (kept.time_after(1), kept.length)
    )
    assert start == ["●.++██· G", "++· ██· ·", "· · ██· ·"]
    assert end[0] == "S━━━✕━━━G:" and end[1].startswith("0.0.▓▓1:")


@pytest.mark.parametrize("path", sorted(PUZZLES.glob("*/*.txt")), ids=lambda path: path.stem)
def test_every_puzzle_is_legal_and_draws(path, drawn):
    problem = find_problem(path.parent.name).read(path.read_text(), path.name)
    assert not problem.notes()
    if path.stem != "over-the-edge":
        picture = solving_reel(problem, "", "bisection").last
        assert problem.answer() in "\n".join(drawn(picture, colour=False))


def test_animate_reads_standard_input_and_then_the_keys(tmp_path, nlplab):
    path = written(tmp_path, "S##G")
    command = f"{sys.executable} -m nlplab solve maze --animate < '{path}'"
    with pexpect.spawn("sh", ["-c", command], dimensions=(24, 80), timeout=60) as app:
        app.expect("Pop r1")
        app.send("q")
        app.expect(pexpect.EOF)
    done = nlplab("solve", "maze", path, "--json", "--export", tmp_path / "maze.svg")
    assert json.loads(done.stdout)["broken"] == [[1, 2], [1, 3]]
    assert "[b]in.txt" in (tmp_path / "maze.svg").read_text()


@pytest.mark.parametrize("name", PROBLEMS)
def test_any_moment_of_any_input_draws_in_any_room(name, drawn):
    kind, random = find_problem(name), Random(8)
    for shape, scale in zip(kind.SHAPES[-3:], (0, 0.2, 0.35), strict=True):
        problem = kind.generate(random, shape, scale).compact()
        if name in SEARCH_PROBLEMS:
            kept = drain(Recording.of(problem, problem.graph(), zero_one_bfs))
            rivals = drain(race(problem, problem.graph(), kept))
            scene = Scene(problem, problem.board(), drain(problem.solving()), kept, rivals)
            time = kept.time_after(random.choice((0, kept.pops // 2, kept.pops)))
            camera = Camera(random.choice((None, 1 / 3, 1, 2, 5)), 9, 9)
            views = scene.search_panels(time), scene.race_panels(rivals, time)
            pictures = [scene.picture(panels, camera) for panels in views]
            pictures += [DequePicture(problem, kept, time), LayersPicture(kept, time, 1)]
            pictures += [RaceTable(problem, rivals, time)]
        else:
            found = drain(study(problem, problem.cases[0]))
            count = random.randint(0, len(found.probes["bisection"]))
            pages = search_page(found, "bisection", count), race_page(found, count)
            pages += (greedy_page(found, count % 3),)
            pictures = [picture for page in pages for picture, _ in (*page.top, *page.bottom)]
        for picture in pictures:
            for width, height in ((1, 1), (random.randint(2, 70), random.randint(4, 20))):
                lines = drawn(picture, width, height, colour=random.random() < 0.5)
                assert len(lines) <= max(4, height) and all(len(line) <= width for line in lines)


async def test_dragging_the_start_and_turning_the_wheel(open_app, tmp_path):
    async with open_app("grid", written(tmp_path, "S..#" + "." * 40 + "G")) as user:
        field = user.view.board

        async def mouse(kind, cell, button=1):
            column, row = field.viewport().place_of(cell)
            x, y = field.content_region.x + int(column), field.content_region.y + int(row)
            user.app.post_message(kind(None, x, y, 0, 0, button, False, False, False))
            await user.settle()

        await mouse(events.MouseDown, 0)
        for cell in (1, 2, 4):
            await mouse(events.MouseMove, cell)
        assert user.pane.problem.rows[0].startswith("...#S") and "0 walls" in user.screen
        await user.press("u")
        assert user.pane.problem.rows[0].startswith("S..#.")
        await mouse(events.MouseScrollUp, 40, button=0)
        assert field.viewport().zoom == 2 and field.viewport().left > 0


async def test_tui_takes_a_judges_number_with_or_without_an_input(open_app, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("nlplab.console.screen.run_app", lambda *given: opened.append(given))
    (tmp_path / "farms.in").write_text("2 1 100\n1 2 20 5\n")
    tui("P2868")
    tui("P4951", str(tmp_path / "farms.in"))
    assert [pane for pane, _opener, _light in opened] == ["ratio", "ratio"]
    async with open_app("ratio") as user:
        opened[0][1](user.pane)
        assert user.pane.problem.NAME == "sightseeing"
        opened[1][1](user.pane)
        assert user.pane.problem.answer().strip() == "16.0000"
