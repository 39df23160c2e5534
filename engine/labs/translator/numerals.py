"""Whole numbers below 100 million, spelt out in Chinese and in English."""

DIGITS = "零一二三四五六七八九"
PLACES = ((10_000, "万"), (1000, "千"), (100, "百"), (10, "十"))
UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SCALES = ((1_000_000, "million"), (1000, "thousand"), (100, "hundred"))


def in_chinese(number: int) -> str:
    """As it stands before a measure word: 两, 十二, 两千零五十."""
    spelt = _by_places(number)
    if spelt == "二" or spelt.startswith(("二百", "二千", "二万")):
        return "两" + spelt[1:]
    return spelt[1:] if spelt.startswith("一十") else spelt


def _by_places(number: int) -> str:
    for size, name in PLACES:
        count, rest = divmod(number, size)
        if count:
            gap = "零" if 0 < rest < size // 10 else ""
            return _by_places(count) + name + gap + (_by_places(rest) if rest else "")
    return DIGITS[number]


def in_english(number: int) -> str:
    for size, name in SCALES:
        count, rest = divmod(number, size)
        if count:
            joint = " and " if rest < 100 else " "
            return f"{in_english(count)} {name}" + (joint + in_english(rest) if rest else "")
    if number < 20:
        return UNITS.split()[number]
    tens, units = divmod(number, 10)
    return TENS.split()[tens - 2] + (f"-{in_english(units)}" if units else "")


def ordinal(day: int) -> str:
    """1st, 12th, 22nd."""
    ending = "th" if day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"{day}{ending}"
