"""Scores from 0 to 100: for classes, for numbers, and for answers as their scripts have them."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from nlplab.engine.data.language import main_script, split_sentences, split_words

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NO_CMRC_MARKS = str.maketrans("", "", "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』")


def class_scores(golds: Sequence[str], guesses: Sequence[str]) -> dict[str, float]:
    """Accuracy, and the mean F1 of the classes that occur on either side."""
    right = Counter(gold for gold, guess in zip(golds, guesses, strict=True) if gold == guess)
    mentions = Counter(golds) + Counter(guesses)
    f1 = sum(2 * right[label] / count for label, count in mentions.items()) / len(mentions)
    return {"accuracy": 100 * right.total() / len(golds), "f1": 100 * f1}


def label_set_scores(golds: Sequence[set[str]], guesses: Sequence[set[str]]) -> dict[str, float]:
    """F1 over all labels together, and the share of texts whose whole set is right."""
    pairs = list(zip(golds, guesses, strict=True))
    right = sum(len(gold & guess) for gold, guess in pairs)
    mentions = sum(len(gold) + len(guess) for gold, guess in pairs)
    exact = sum(gold == guess for gold, guess in pairs)
    return {"f1": 200 * right / max(1, mentions), "accuracy": 100 * exact / len(pairs)}


def correlations(golds: Sequence[float], guesses: Sequence[float]) -> dict[str, float]:
    """Of the numbers and of their ranks. A side that never varies tells nothing, and gets 0."""
    from scipy.stats import pearsonr, spearmanr

    if len(set(golds)) < 2 or len(set(guesses)) < 2:
        return {"pearson": 0.0, "spearman": 0.0}
    return {
        "pearson": 100 * float(pearsonr(golds, guesses).statistic),
        "spearman": 100 * float(spearmanr(golds, guesses).statistic),
    }


def english_match(answer: str, guess: str) -> tuple[float, bool]:
    """SQuAD 1.1: F1 over bags of words, without case, punctuation and articles; exact match."""
    gold, found = (
        re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()
        for text in (answer, guess)
    )
    shared = (Counter(gold) & Counter(found)).total()
    return shared and 2 * shared / (len(gold) + len(found)), gold == found


def chinese_match(answer: str, guess: str) -> tuple[float, bool]:
    """CMRC 2018: F1 of the longest common run of characters and Latin words; exact match."""
    texts = [text.lower().strip().translate(_NO_CMRC_MARKS) for text in (answer, guess)]
    gold, found = (
        [unit for run in re.split("([\u4e00-\u9fa5])", text) for unit in _units(run)]
        for text in texts
    )
    shared = SequenceMatcher(None, gold, found, autojunk=False).find_longest_match().size
    return shared and 2 * shared / (len(gold) + len(found)), texts[0] == texts[1]


def _units(run: str) -> list[str]:
    return split_words(run) if run.isascii() else run.split()


def answer_scores(
    passages: Sequence[str], accepted: Sequence[Sequence[str]], guesses: Sequence[str]
) -> dict[str, float]:
    """Each guess against its best accepted answer, by the rules of its passage's language."""
    scripts = {passage: main_script(passage) for passage in set(passages)}
    f1 = exact = 0.0
    for passage, answers, guess in zip(passages, accepted, guesses, strict=True):
        match = chinese_match if scripts[passage] == "Han" else english_match
        matches = [match(answer, guess) for answer in answers]
        f1 += max(overlap for overlap, _ in matches)
        exact += max(same for _, same in matches)
    return {"f1": 100 * f1 / len(guesses), "exact_match": 100 * exact / len(guesses)}


def overlap_answer(question: str, passage: str) -> str:
    """The trivial answer: the sentence that shares most words with the question."""

    def units(text: str) -> set[str]:
        return set(re.findall(r"[\u4e00-\u9fa5]|[^\W\u4e00-\u9fa5]+", text.lower()))

    asked = units(question)
    return max(split_sentences(passage), key=lambda each: len(asked & units(each)), default="")
