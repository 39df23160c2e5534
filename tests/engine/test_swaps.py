import pytest

from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.numerals import in_chinese, in_english
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.swaps import swapped


@pytest.mark.parametrize(
    ("number", "chinese", "english"),
    [
        (2, "两", "two"),
        (12, "十二", "twelve"),
        (22, "二十二", "twenty-two"),
        (110, "一百一十", "one hundred and ten"),
        (2050, "两千零五十", "two thousand and fifty"),
        (15_000, "一万五千", "fifteen thousand"),
        (100_000, "十万", "one hundred thousand"),
        (2_000_000, "两百万", "two million"),
    ],
)
def test_numbers_are_spelt_out(number, chinese, english):
    assert (in_chinese(number), in_english(number)) == (chinese, english)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("电脑很贵。", "Computers cost a lot."), ("电池很贵。", "Batteries cost a lot.")),
        (("他是老师。", "He is a teacher."), ("他是工程师。", "He is an engineer.")),
        (("他是工程师。", "He is an engineer."), ("他是用户。", "He is a user.")),
        (("我保存了它。", "I saved it."), ("我复制了它。", "I copied it.")),
        (("来了三十个。", "Thirty came."), ("来了两千个。", "Two thousand came.")),
    ],
)
def test_a_swap_keeps_both_sides_in_step(old, new):
    assert new in swapped([Pair(*old)], 1000)
    assert new[::-1] in swapped([Pair(*old[::-1])], 1000)


@pytest.mark.parametrize(
    "pair",
    [
        ("有三千零七个。", "There are three thousand and seven."),  # part of a number
        ("这台电脑坏了。", "This computer broke."),  # 台 suits few nouns
        ("电脑坏了。", "It broke."),
        ("电脑坏了。", "The computerised one broke."),
    ],
)
def test_a_doubtful_place_is_left_alone(pair):
    assert swapped([Pair(*pair)], 10) == []


def test_other_languages_are_refused():
    with pytest.raises(InputError, match="Chinese and English"):
        swapped([Pair("Ein Hund.", "A dog.")], 10)
