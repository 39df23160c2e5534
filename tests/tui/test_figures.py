"""Figures and animations hold the numbers and the text of the terminal's pictures."""

import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.font_manager import fontManager
from matplotlib.text import Text as Lettering
from PIL import Image
from rich.console import Group
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from nlplab.commands import build_app
from nlplab.engine.data.treebank import Tree
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.results import HeadScores, Relation
from nlplab.engine.labs.vectors.projection import WordMap
from nlplab.tui.render import credit, fonts
from nlplab.tui.render.animation import MOST_FRAMES, Frame, Reel
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.export import export_animation, export_picture
from nlplab.tui.render.figures import page
from nlplab.tui.render.figures.parts import parts_of
from nlplab.tui.render.heatmap import Heatmap
from nlplab.tui.render.svg import HIGH, WIDE
from nlplab.tui.render.syntax import SyntaxPicture
from nlplab.tui.render.tree import TreePicture
from nlplab.tui.render.word_map import MapPicture
from nlplab.tui.widgets.recorder import Saving

pytestmark = pytest.mark.filterwarnings("error:Glyph")
WORDS = [r"$\nosuch$", "[CLS]", "_x"]
PICTURES = {
    "heatmap": Heatmap(np.eye(3, dtype=np.float32), WORDS, WORDS),
    "tree": TreePicture(Tree(WORDS, ["X"] * 3, [2, 0, 2], ["dep", "root", "dep"])),
    "map": MapPicture(WordMap(WORDS, [0, 0, 1], np.zeros((3, 2), np.float32), 1.0)),
    "curve": Curve([Series([3, 2, 1], name=word) for word in WORDS], log=True),
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def lettering(monkeypatch):
    """The texts of the figures that get saved."""
    texts, save = [], page.Figure.savefig

    def noting(figure, *arguments, **options):
        texts.extend(text.get_text() for text in figure.findobj(Lettering))
        save(figure, *arguments, **options)

    monkeypatch.setattr(page.Figure, "savefig", noting)
    return texts


def command(*arguments):
    build_app(list(arguments))(list(arguments), standalone_mode=False)


def export(picture, name, reel=None):
    export_picture(picture, Destination(Path(name)), 80, reel=reel)


def screens(name):
    """A cast's frames, as a terminal would show them."""
    header, *events = map(json.loads, Path(name).read_text("utf-8").splitlines())
    assert header["version"] == 2 and events == sorted(events, key=lambda event: event[0])
    rows, shown = [""] * header["height"], []
    for _, _, output in events[:-1]:
        for number, line in re.findall(r"\[(\d+);1H(.*?)(?=\x1b\[\d+;1H|$)", output):
            rows[int(number) - 1] = re.sub(r"\x1b\[[\d;]*m", "", line).rstrip()
        shown.append("\n".join(rows))
    return shown


@pytest.mark.parametrize("name", PICTURES)
def test_words_stay_text_on_white_whatever_a_notebook_has_set(name, lettering):
    with matplotlib.rc_context({"savefig.facecolor": "black", "text.usetex": True}):
        before = dict(matplotlib.rcParams.copy())
        export(PICTURES[name], "a.png")
        assert dict(matplotlib.rcParams.copy()) == before
    assert set(WORDS) <= set(lettering)
    assert Image.open("a.png").convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_a_curve_has_the_points_and_marks_the_first_bad_one():
    picture = Curve([Series([1, 2, np.inf, np.nan], [10, 20, 30, 40], name="dev")], y_name="loss")
    with page.drawn([picture]) as figure:
        (axes,) = figure.axes
        assert axes.lines[-1].get_xydata().tolist() == [[10, 1], [20, 2]]
        assert "dev not finite at 30" in [text.get_text() for text in axes.get_legend().texts]
        assert (axes.get_xlabel(), axes.get_ylabel()) == ("steps", "loss")


def test_a_heatmap_has_each_number_in_its_cell_and_none_where_masked():
    values, masked = np.float32([[0.25, 0.75, 0.5]]), np.array([[False, False, True]])
    with page.drawn([Heatmap(values, ["q"], ["a", "b", "c"], masked)]) as figure:
        (axes,) = figure.axes
        assert {t.get_position(): t.get_text() for t in axes.texts} == {
            (0.5, 0.5): ".25",
            (1.5, 0.5): ".75",
        }
        assert "masked" in axes.get_xlabel()


def test_words_at_one_point_of_a_map_do_not_cover_each_other():
    with page.drawn(list(parts_of(PICTURES["map"]))) as figure:
        boxes = [Lettering.get_window_extent(text) for text in figure.axes[0].texts]
        assert [box.count_overlaps(boxes) for box in boxes] == [1, 1, 1]


@pytest.mark.parametrize("name", ["a.png", "a.pdf", "a.gif"])
def test_without_a_font_for_chinese_it_says_so_and_writes_nothing(name, monkeypatch):
    monkeypatch.setattr(fonts, "installed_fonts", list)
    picture = Group(Text("猫"), PICTURES["curve"])
    with pytest.raises(InputError, match="No installed font has 猫"):
        export(picture, name, Reel(1, lambda _: picture))
    assert not list(Path().glob("*a.*"))


def test_chinese_is_drawn_in_a_font_that_has_it():
    try:
        fonts.fonts_for("猫狗")
    except InputError:
        pytest.skip("no Chinese font")
    known = list(fontManager.ttflist)
    for word in "猫狗":
        picture = Group(Text(word), PICTURES["curve"])
        for kind in ("png", "gif"):
            export(picture, f"{word}.{kind}", Reel(1, lambda _, word=word: Text(word)))
    for kind in ("png", "gif"):  # two boxes would be alike
        assert Image.open(f"猫.{kind}").tobytes() != Image.open(f"狗.{kind}").tobytes()
    assert fontManager.ttflist == known


def test_matplotlib_is_not_imported_before_a_figure_is_asked_for():
    code = "import sys, nlplab.tui.panes.exporting; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_picture_says_which_formats_it_has():
    with pytest.raises(InputError, match=r"no figure.* \.svg, \.html, \.txt\.$"):
        export(Text("words"), "a.png")
    with pytest.raises(InputError, match=r"is still.* \.png, \.pdf\.$"):
        export(PICTURES["tree"], "a.gif")
    with pytest.raises(InputError, match="up to 24 pictures"):
        export(Group(*[PICTURES["tree"]] * 25), "a.pdf")


def test_whose_code_made_it_is_on_figures_and_animations(monkeypatch, lettering):
    monkeypatch.setattr(credit, "credit_line", lambda: "With mine.py")
    export(PICTURES["tree"], "a.pdf")
    export("", "a.cast", Reel(2, str))
    assert "With mine.py" in lettering and Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert screens("a.cast") == ["0\nWith mine.py", "1\nWith mine.py"]


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ("mistakes --export a.png", ["true class", "synthetic"]),
        ("runs export spirals a.png", ["steps", "loss", "synthetic"]),
        ("runs compare parser-en spirals --export a.png", ["parser-en dev", "dev points are on"]),
        ("runs export induction a.png", ["two-layers", "synthetic", "Verdict"]),
        ("cooccur --ppmi a,b,c --export a.png", ["positive PMI", "context word"]),
        ("lens Once --export a.png", ["layer 1", "probability"]),
        ("attend Once --model gpt-stories --all --export a.png", ["query token", "layer"]),
    ],
)
def test_the_commands_figures_name_their_axes_and_carry_their_notes(arguments, wanted, lettering):
    command(*arguments.split())
    assert [each for each in wanted if each not in "\n".join(lettering)] == []


def test_a_long_animation_keeps_both_ends_and_says_that_it_is_a_sample():
    export("", "a.cast", Reel(1000, str))
    shown = screens("a.cast")
    assert [len(shown), shown[0].split()[0], shown[-1].split()[0]] == [MOST_FRAMES, "0", "999"]
    assert "120 of 1,000 frames" in shown[0]


def test_lines_blocks_and_braille_fill_their_cells_exactly():
    rows = [[Segment(text, Style.parse("#ffffff on #000000"))] for text in ("──│▀⣿", "  │  ")]
    export_animation([Frame(rows, 1)], Destination(Path("a.gif")))
    ink = np.array(Image.open("a.gif").convert("L"))[HIGH // 2 :, WIDE:] > 200
    cells = [ink[:HIGH, n * WIDE : (n + 1) * WIDE] for n in range(5)]
    assert ink[HIGH // 2, : 2 * WIDE].all() and ink[: 2 * HIGH, 2 * WIDE + WIDE // 2].all()
    assert cells[3][: HIGH // 2].all() and not cells[3][HIGH // 2 :].any()
    assert cells[4].sum() == 8 * 4


def test_commands_that_trace_or_solve_export_their_steps():
    Path("maze.in").write_text("S..G\n")
    command("solve", "maze", "maze.in", "--export", "maze.cast")
    assert "only the start" in screens("maze.cast")[0] and "Pop" in screens("maze.cast")[1]
    command("generate", "Once", "--length", "3", "--export", "draws.gif")
    assert Image.open("draws.gif").n_frames == 3
    command("tokenize", "the", "--model", "gpt-stories", "--trace", "--export", "merges.cast")
    first, *_, last = screens("merges.cast")
    assert "│t│h│e│" in first and "he│" in last and len(last.split("\n")) < 10


async def saved(user, name):
    await user.type(name)
    await user.until(lambda: Path(name).exists() and not isinstance(user.app.screen, Saving))
    await user.settle()


async def recorded(user, name):
    await saved(user, name)
    return screens(name)


async def test_the_app_saves_a_figure_the_report_and_every_step(open_app, lettering):
    async with open_app("parser") as user:
        user.pane.set_text("Dogs bark")
        await user.settle()
        await user.press("left", "e")
        await saved(user, "tree.png")
        assert {"Dogs", "bark"} <= set(lettering)
        await user.press("e", "down", "enter")
        assert "<h1>parser-en</h1>" in Path("parser-en.html").read_text()
        await user.press("e")
        shown, stepper = await recorded(user, "steps.cast"), user.view.stepper
        assert [re.search(r"move (\d)/4", each)[1] for each in shown] == list("01234")
        assert [each.count("▼") for each in shown] == [0, 0, 0, 1, 2]
        assert "Recording" not in "".join(shown)
        assert stepper.position == 3


async def test_the_app_says_that_it_is_drawing_and_f_has_a_figure(open_app, monkeypatch):
    drawn, may_finish = [], threading.Event()

    def slowly(parts, *_where):
        drawn.extend(parts)
        assert may_finish.wait(30)

    monkeypatch.setattr("nlplab.tui.widgets.recorder.export_figure", slowly)
    async with open_app("ratio") as user:
        await user.press("right", "right", "e")
        user.app.screen.field.value = "f.png"
        user.app.screen.action_save(replace=False)
        await user.until(lambda: drawn and "Drawing the figure" in user.screen)
        may_finish.set()
    (curve,) = (part for part in drawn if isinstance(part, Curve))
    _zero, worth, guesses, best = curve.series
    tests = [(10, 10), (50, 100), (1, 3)]  # of which two are kept
    expected = [sum(sorted(a - guess * b for a, b in tests)[1:]) for guess in worth.xs]
    assert np.allclose(worth.ys, expected)
    assert (list(guesses.xs), list(best.xs)) == ([0, 0.5], [11 / 13])


def test_a_figure_keeps_a_live_curve_as_it_was():
    losses = [3.0, 2.0]
    (curve,) = parts_of(Curve([Series(losses, [1, 2])]))
    losses.append(1.0)
    assert curve.series[0].points()[1].tolist() == [3, 2]


def test_the_syntax_grid_has_a_figure(lettering):
    relation = Relation("nsubj", 9, layer=1, head=0, accuracy=61, offset=1, baseline=40)
    scores = HeadScores(np.array([[10.0, 20], [37, 5]]), 7, 30, [relation], 3, 20)
    export(SyntaxPicture(scores), "a.png")
    assert {"layer", "head", ".37", "nsubj", "2.1", "61%", "+1"} <= set(lettering)


async def test_the_app_saves_the_film_of_a_run(open_app, lettering):
    command("train", "images", "--data", "demo", "--steps", "30", "--name", "mine")
    async with open_app("images", "mine") as user:
        await user.press("e")
        await user.type("film.gif")
        assert "this picture is still" in user.screen
        await user.press("down")
        shown, steps = await recorded(user, "film.cast"), user.pane.timeline.followed.checkpoints
        assert len(steps) > 1 and user.pane.model.step == 30
        for step, frame in zip(steps, shown, strict=True):
            assert f"mine at step {step} " in frame
        await user.choose("curves")
        await user.press("e")
        await saved(user, "curves.pdf")
        assert "length of the gradient (log scale)" in lettering
        assert "mine was trained on synthetic data." in lettering
