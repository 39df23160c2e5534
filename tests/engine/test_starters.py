import pytest

from nlplab import api
from nlplab.engine.inspect.protocols import KnowsWords
from nlplab.engine.labs.translator.answers import OpenTranslator
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import starter_names
from nlplab.engine.runs.starters import starter_for, starters


def test_every_starter_is_listed():
    assert set(starter_names()) <= set(starters())


@pytest.mark.parametrize(
    ("text", "usual", "chosen"),
    [
        ("我用Python。", "parser-en", "parser-zh"),
        ("好[MASK][MASK]", "parser-en", "parser-zh"),
        ("What does 好 mean?", "parser-zh", "parser-en"),
        ("123", "parser-zh", "parser-zh"),
        ("Привет", "parser-en", "parser-en"),
        ("Hello", "translator-zh-en-lstm", "translator-zh-en-lstm"),
    ],
)
def test_the_script_chooses_within_a_family(text, usual, chosen):
    assert starter_for(text, usual) == chosen


@pytest.mark.parametrize(
    ("starter", "text", "words"),
    [
        ("parser-en", "I don't like 3 zyzzyvas.", ["zyzzyvas"]),
        ("bert-en", "The [MASK] of zyzzyvas [SEP] was 1905", ["zyzzyvas"]),
        ("vectors-en", "King queen, zyzzyvas", ["zyzzyvas"]),
    ],
)
def test_a_starter_names_the_words_that_it_hardly_saw(starter, text, words):
    assert open_model(starter, KnowsWords).unfamiliar(text) == words


def test_the_translator_reads_and_marks_traditional_characters():
    traditional, simplified = "這三本書講糾纏和電腦。", "这三本书讲纠缠和电脑。"
    model = open_model("translator-zh-en", OpenTranslator)
    assert model.tokenize(traditional) == model.tokenize(simplified)
    assert model.unfamiliar(traditional) == ["糾纏"]


def test_each_line_goes_to_the_translator_for_its_script():
    assert api.translate(["我爱你。", "", "I love you."]) == ["I love you.", "", "我爱你。"]
