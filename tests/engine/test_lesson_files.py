"""Reading lessons, the language of their claims, progress, and `nlplab learn` in a pipe."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nlplab.engine.errors import InputError
from nlplab.engine.lessons import progress
from nlplab.engine.lessons.claims import ClaimError, MisuseError, evaluate, holds
from nlplab.engine.lessons.course import course, find_lesson, plain_code
from nlplab.engine.lessons.reading import read_lesson


class Found:
    __module__ = "nlplab.found"  # only the attributes of our own classes can be read
    words, p, row, head, _private = ["a", "bb"], 0.25, np.zeros(3), None, 1
    walk = (word for word in words)

    def is_sorted(self):
        return False


NAMES = {"found": Found(), "n": 2}
LESSON = """
title = "T"
about = "A"
recap = "R"
[[steps]]
title = "One"
view = "parser.SentenceView"
text = "Dogs bark"
moment = 1
set.rated = false
say = "S"
"""


@pytest.mark.parametrize(
    "expression",
    [
        "len(found.words[-1]) * found.p - 1 / n",
        "0 < found.p <= 0.25 < n and not 'c' in found.words",
        "1 < n < 2 or found.words[:1] != ['a']",
        "max([len(word) for word in found.words if word != 'bb'])",
    ],
)
def test_an_expression_means_what_it_does_in_python(expression):
    assert evaluate(expression, NAMES) == eval(expression, dict(NAMES))


@pytest.mark.parametrize(
    "expression",
    ["found._private", "found.words.clear()", "print(1)", "n ** 2", "lambda: 1", "nothing", "1 +"],
)
def test_nothing_else_is_in_the_language(expression):
    with pytest.raises(ClaimError):
        evaluate(expression, NAMES)
    assert NAMES["found"].words == ["a", "bb"]


@pytest.mark.parametrize(
    "claim",
    [
        "all(found.row == 0)",
        "found.row != 1",
        "found.is_sorted",
        "found.words and n > 1",
        "not found.wrods",
        "found.head is None",
        "found.walk.gi_frame != None",
        "len('a' * 99999999999) > 0",
    ],
)
def test_a_claim_that_says_nothing_of_the_picture_is_neither_true_nor_false(claim):
    with pytest.raises(MisuseError):
        holds(claim, NAMES)


def test_a_claim_about_what_is_not_there_is_false():
    assert holds("all([each == 0 for each in found.row])", NAMES)
    for claim in ("all([w == 'a' for w in found.words[2:]])", "not any([])", "found.head.p > 0"):
        assert not holds(claim, NAMES)


def test_a_step_goes_on_from_the_last_picture(tmp_path):
    later = '[[steps]]\ntitle = "T"\nsay = "S"\n'
    text = f'{LESSON}{later}{later}text = "Cats purr"\n{later}view = "beam.BeamView"\n'
    (path := tmp_path / "07-mine.toml").write_text(text)
    lesson = read_lesson(path)
    first, same, retyped, other = (step.setup for step in lesson.steps)
    assert (lesson.number, lesson.name) == (7, "mine") and same == first
    assert (retyped.moment, retyped.set) == (None, {"rated": False})
    assert (other.text, other.set) == ("", {})


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('claim = ["n"]', "step 1: There is no key called claim"),
        ('claims = "n"', "claims holds the wrong kind"),
        ('ask = "Q"\nthen = "T"\nchoices = [{ label = "a" }, { label = "b" }]', "one `right`"),
        ('do = "D"\nthen = "T"', "goes with `until`"),
        ('do = "{"\nuntil = "n"\nthen = "T"', "step 1"),
        ("say =", "line 12"),
        ("choices = 3", "choices holds the wrong kind"),
        ("reveal = [1]", "reveal holds the wrong kind"),
        ("claims = [1]", "claims holds the wrong kind"),
        ('claims = ["fuond.p > 0"]', "nothing is called fuond"),
        ('facts.p = "found.p >"', "step 1: found.p > cannot be worked out"),
        ('do = "{p}"\nuntil = "moment > 1"\nthen = "T"', "not a fact or a result"),
        ('facts.p = "1"\ndo = "{p:9999999999}"\nuntil = "p > 1"\nthen = "T"', "not a fact"),
        ('hide = ["bellow"]', "It can use: above, below"),
        ('model = "hf:someone/something"', "It can use: bert-en"),
        ('reveal.model = "../runs/mine"', "It can use: bert-en"),
        ('[runs.mine]\nlab = "gpt"\nsteps = 9', "own lessons may train"),
        ('[[steps]]\nsay = "S"', "step 2: `title` is missing"),
        pytest.param("a." * 9999 + "a = 1", "nested too deeply", id="endless key"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(more, message, tmp_path):
    (path := tmp_path / "mine.toml").write_text(f"{LESSON}{more}\n")
    with pytest.raises(InputError, match=message):
        read_lesson(path)


def test_a_lesson_is_found_by_number_name_or_part():
    assert {find_lesson(name).number for name in ("8", "08", "Beam Search", "beam")} == {8}
    assert {find_lesson(name).number for name in ("0-1 BFS", "shortest paths")} == {13}
    for name, message in (("99", "No lesson"), ("0", "No lesson"), ("attention", "any of")):
        with pytest.raises(InputError, match=message):
            find_lesson(name)


def test_the_plain_code_is_the_engines_own():
    assert plain_code("decoding/sampling.py:top_k").startswith("def top_k(")
    for place in ("../cli/main.py", "decoding/sampling.py:absent"):
        with pytest.raises(InputError):
            plain_code(place)


def test_the_course_goes_on_where_it_stopped(home):
    first, second, *_others, last = course()
    assert progress.next_lesson() is first
    progress.record(second, 3)
    assert progress.next_lesson() is second and not progress.take_first_offer()
    progress.record(last, len(last.steps))
    assert progress.next_lesson() is first
    progress.record(last, 1)  # taking it again
    assert progress.next_lesson() is last and progress.read_places()[last.name].finished
    for damaged in ("[", "[1]", '{"gpt": {"step": "x"}}'):
        (home / "lessons.json").write_text(damaged)
        assert progress.read_places() == {}


def test_progress_outlasts_a_damaged_record_two_apps_and_a_namesake(home, tmp_path):
    home.mkdir(exist_ok=True)
    (home / "lessons.json").write_text('{"a": {"step": "x"}, "b": 1, "old": {"step": 2}}')
    with ThreadPoolExecutor(4) as apps:
        list(apps.map(lambda lesson: progress.record(lesson, 2), course()))
    (path := tmp_path / "bert.toml").write_text(LESSON)
    progress.record(read_lesson(path), 1)
    places = progress.read_places()
    assert places.pop(str(path.resolve())).finished
    assert places == dict.fromkeys(["old", *(each.name for each in course())], progress.Place(2))


def test_a_home_that_cannot_be_written_stops_no_lesson(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NLPLAB_HOME", str(tmp_path / "file" / "home"))
    progress.record(course()[1], 2)
    assert progress.next_lesson() is course()[0] and not progress.take_first_offer()


def test_the_command_without_a_terminal(nlplab):
    progress.record(find_lesson("subwords"), 2)
    listed = json.loads(nlplab("learn", "list", "--json").stdout)
    assert [each["name"] for each in listed] == [lesson.name for lesson in course()]
    assert (listed[3]["state"], listed[3]["step"]) == ("started", 3)
    assert "nlplab learn 4" in nlplab("learn").stdout
    assert "No lesson is called" in nlplab("learn", "calculus", status=2).stderr
    assert "needs a terminal" in nlplab("learn", "4", status=2).stderr
