"""Typed text to sentences and words, in English and Chinese, and telling scripts apart."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from string import ascii_letters, digits

from nlplab.engine.messages import pgettext

HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]")
_HAN_RUN = re.compile(f"{HAN.pattern}+")
# OpenCC leaves these, and its rules for Taiwan would spoil the 显著 of a text that is simplified.
_MAINLAND = {"妳": "你", "牠": "它", "甚么": "什么", "计画": "计划", "著": "着"}
_TAIWANESE = re.compile("妳|牠|甚么|计画|(?<![显昭卓名原巨专编论土所])著(?![名作称者述])")

_TITLES = "Mr|Mrs|Ms|Dr|Prof|Sen|Rep|Gen|Gov|Lt|Col|Capt|Sgt|Rev|St|Mt|vs"
_ABBREVIATIONS = (
    f"{_TITLES}|Jr|Sr|Inc|Corp|Ltd|Co|Ave|Blvd|Dept|Ph\\.D|etc|approx|ext|"
    "Jan|Feb|Apr|Aug|Sep|Sept|Oct|Nov|Dec"
)
_LETTER = r"[\w\u0300-\u036f]"
# The English Web Treebank splits at hyphens, except after these.
_PREFIXES = "e|a|anti|co|counter|ex|inter|mid|mis|multi|non|over|post|pre|pro|re|semi|sub|un|vice"
_TOKEN = re.compile(
    rf"""
      (?:https?://|www\.)[^\s<>]*[\w/]                   # an address
    | \w[\w.+-]{{0,63}}@\w[\w.-]*\w                      # an e-mail address
    | \w[\w.-]{{0,63}}\.(?:com|org|net|edu|gov|doc|xls|pdf|txt|html?|jpg|py)\b
    | (?:[A-Za-z]\.){{2,}}(?!\w)                         # U.S.
    | (?:{_ABBREVIATIONS}|[A-HJ-Z])\.(?!\.|\s*$)         # a last full stop is a word of its own
    | \d{{3}}-(?:\d{{3}}-)?\d{{4}}\b                     # a telephone number
    | \d+(?:[.,:/]\d+)*(?=(?i:am|pm|k|km|kg|mm|cm|lbs?|ft|mph)\b)
    | \d+(?:[.,:/]\d+)+
    | (?i:(?:{_PREFIXES})-)?{_LETTER}+(?:(?:['’]|(?<=[A-Z])&(?=[A-Z])){_LETTER}+)*
    | [:;]-?[()DP](?!\w)                                 # a smiley
    | [.!?]+ | (?P<mark>[-*=~+<>$])(?P=mark)*
    | \S[\ufe0f\U0001f3fb-\U0001f3ff]*
    """,
    re.VERBOSE,
)
_CLITIC = re.compile(r"(?i)(.+?)(n['’]t|['’](?:s|m|d|re|ve|ll))")
_JOINED = "can|not gon|na wan|na got|ta do|nt did|nt does|nt ca|nt wo|nt is|nt was|nt i|m that|s"
_RUN_TOGETHER = {word.replace("|", ""): word.index("|") for word in _JOINED.split()}
_SENTENCE_END = re.compile(
    r"""[。！？]+[”’」』）]*\s*|(?<![.!?])[.!?]+["”’')]*\s+(?=["“‘(]?[A-Z\u3400-\u9fff])"""
)
FULL_WIDTH = {ord(each) + 0xFEE0: each for each in ascii_letters + digits}
# Between letters or digits these are part of a word or a number; elsewhere, Chinese punctuation.
FULL_WIDTH_INSIDE = re.compile(
    r"(?<=[A-Za-z0-9])[．＇－／＆＠＿](?=[A-Za-z0-9])|(?<=[0-9])(?:％|：(?=[0-9]))"
)
CHINESE_MARKS = str.maketrans(",.?!:;．", "，。？！：；。")
LATIN_MARKS = str.maketrans("，、。．？！：；（）", ",,..?!:;()")
_NOT_AN_END = re.compile(rf"(?:\b(?:{_TITLES}|[A-HJ-Z]|e\.g|i\.e)|\b[A-Z]\.[A-Z])$")


def half_width(text: str) -> str:
    """`ＮＢＡ` as `NBA` and `３．５％` as `3.5%`, character for character, so positions still hold.

    Chinese punctuation stays as it is, which NFKC would not leave it.
    """
    if text.isascii():
        return text
    folded = text.translate(FULL_WIDTH)
    return FULL_WIDTH_INSIDE.sub(lambda mark: unicodedata.normalize("NFKC", mark[0]), folded)


def with_latin_marks(text: str) -> str:
    """English as a Chinese input method leaves it, `Why？`, as `Why?`. Positions still hold."""
    if text.isascii() or HAN.search(text) or main_script(text) not in ("Latin", ""):
        return text
    return text.translate(LATIN_MARKS)


def simplified(text: str) -> str:
    """Traditional Chinese in simplified characters, by OpenCC. All else stays as it is."""
    if text.isascii():
        return text
    converted = _HAN_RUN.sub(lambda run: _opencc()(run[0]), text)
    return _TAIWANESE.sub(lambda word: _MAINLAND[word[0]], converted)


@cache
def _opencc() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


@cache
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "other").removeprefix("FULLWIDTH ")
    return "Han" if HAN.match(letter) else name.split()[0].title()


def script_name(script: str) -> str:
    """For a message. A rarer script keeps the name that Unicode gives it."""
    names = {
        "Han": pgettext("script", "Han"),
        "Chinese": pgettext("script", "Chinese"),
        "Latin": pgettext("script", "Latin"),
        "Cyrillic": pgettext("script", "Cyrillic"),
        "Greek": pgettext("script", "Greek"),
        "Arabic": pgettext("script", "Arabic"),
        "Hangul": pgettext("script", "Hangul"),
        "Hiragana": pgettext("script", "Hiragana"),
        "other": pgettext("script", "other"),
    }
    return names.get(script, script)


def main_script(text: str) -> str:
    """`Latin`, `Han`, `Cyrillic`, ...: the script of most of the text. Empty without letters."""
    if text.isascii():
        return "Latin" if text.lower() != text.upper() else ""
    weights = Counter(map(_script, filter(str.isalpha, text)))
    if "Han" in weights:
        weights["Han"] *= 4  # one Chinese character says about as much as four letters
    return max(weights, key=weights.__getitem__, default="")


def split_sentences(line: str) -> list[str]:
    sentences, start, folded = [], 0, half_width(line)
    for end in _SENTENCE_END.finditer(folded):
        before = folded[max(start, end.start() - 8) : end.start()]
        if not (end[0].startswith(".") and _NOT_AN_END.search(before)):
            sentences.append(line[start : end.end()])
            start = end.end()
    return [stripped for each in [*sentences, line[start:]] if (stripped := each.strip())]


def split_words(sentence: str) -> list[str]:
    """Chinese is segmented; other text is split as Universal Dependencies splits English."""
    return segment_chinese(sentence) if HAN.search(sentence) else _split_english(sentence)


def split_mixed(sentence: str) -> list[str]:
    """As English, but for the Chinese in it. The segmenter would cut `don't` into three."""
    return [
        word
        for token in _split_english(sentence)
        for word in (segment_chinese(token) if HAN.search(token) else [token])
    ]


def _split_english(sentence: str) -> list[str]:
    tokens = _TOKEN.finditer(half_width(sentence))
    return _as_typed([word for token in tokens for word in _split_clitics(token[0])], sentence)


def segment_chinese(text: str) -> list[str]:
    if len(text) <= 1:
        return text.split()
    import rjieba  # its dictionary takes a moment to load, and 50 MB

    return _as_typed([word for word in rjieba.cut(half_width(text)) if not word.isspace()], text)


def _as_typed(words: list[str], text: str) -> list[str]:
    """Words that were cut, in order, from `half_width(text)`, as `text` spells them."""
    folded = half_width(text)
    if folded == text:
        return words
    typed, end = [], 0
    for word in words:
        end = folded.index(word, end) + len(word)
        typed.append(text[end - len(word) : end])
    return typed


@lru_cache(maxsize=1 << 12)  # neighbouring gaps ask about the same words
def in_dictionary(word: str) -> bool:
    import rjieba

    return bool(rjieba.has_word(word))


@lru_cache(maxsize=1 << 16)
def dictionary_class(word: str) -> str:
    """The segmenter's word class for a Chinese word out of context: `n`, `v`, `r`, ..."""
    import rjieba

    parts = rjieba.tag(word)
    return "+" * (len(parts) > 1) + str(parts[-1][1])


def _split_clitics(token: str) -> list[str]:
    if cut := _RUN_TOGETHER.get(token.lower()):
        return [token[:cut], token[cut:]]
    clitics: list[str] = []
    while len(clitics) < 3 and not token.isalpha() and (parts := _CLITIC.fullmatch(token)):
        token = parts[1]
        clitics.insert(0, parts[2])
    return [token, *clitics]


DNA = re.compile(r"(?i)(?=.*[ACGTU]{8})[ACGTUNRYSWKMBDHV]+")


def is_dna(texts: list[str]) -> bool:
    return sum(DNA.fullmatch(text) is not None for text in texts[:200]) > 0.9 * len(texts[:200])


BETWEEN = re.compile(r"(?<!\s)\s*(?:[|｜]{2}|[\[［【][SＳ][EＥ][PＰ][\]］】]|\t)\s*")


def split_pair(text: str) -> list[str]:
    """One text, or two with ||, [SEP] or a tab between them."""
    return BETWEEN.split(text.strip(), maxsplit=1)
