import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.data import PairReader
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.vocabulary import standard_spelling

PAIRS = [("Hello, you.", "你好。"), ('Say "no".', "说不。")]
BACK = [pair[::-1] for pair in PAIRS]
TATOEBA = "".join(f"{en}\t{zh}\tCC-BY 2.0 (France) Attribution\n" for en, zh in PAIRS)
HEADED = 'ID;Chinese;English\n1;你好。;Hello, you.\n2;说不。;"Say ""no""."\n'
ROWS = "".join(f"{en}\t{zh}\n" for en, zh in PAIRS)
OBJECTS = [{"en": en, "zh": zh} for en, zh in PAIRS]
NESTED = "".join(json.dumps({"id": "1", "translation": each}) + "\n" for each in OBJECTS)
PRINTED = "id\ttranslation\n" + "".join(f"1\t{each}\n" for each in OBJECTS)


def corpus(folder, files, source="", target=""):
    for name, text in files.items():
        data = text.encode()
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    path = folder if len(files) > 1 else folder / name
    return Intake(Source(str(path)), PairReader(TranslatorSettings(source=source, target=target)))


@pytest.mark.parametrize(
    ("text", "source", "target", "expected"),
    [
        (TATOEBA, "", "", PAIRS),
        (TATOEBA, "2", "1", BACK),
        (TATOEBA, "zh", "en", BACK),
        (TATOEBA, "", "English", BACK),
        ("\ufeff" + TATOEBA.replace("\n", " \r\n\r\n"), "en", "", PAIRS),
        (HEADED, "", "", BACK),
        (NESTED, "", "", BACK),
        (ROWS.replace("\t", "\0\t", 1), "", "", PAIRS),
        ("English words/sentences\tChinese text\n" + ROWS, "zh", "", BACK),
        ("Swedish\tHindi\n" + ROWS, "hi", "", BACK),
        ("id\tzh\n" + ROWS, "", "", PAIRS),  # Indonesian
        (NESTED, "English", "", PAIRS),
        (PRINTED, "", "zh", PAIRS),
        (
            HEADED.replace("ID;", "sentence_id;").replace("\n1", "\nab").replace("\n2", "\ncd"),
            "",
            "",
            BACK,
        ),
        ("".join(f"s00{n}\t{en}\t{zh}\n" for n, (en, zh) in enumerate(PAIRS)), "", "", PAIRS),
        ("source\ten\tzh\n" + "".join(f"chat\t{en}\t{zh}\n" for en, zh in PAIRS), "", "", PAIRS),
        ("My pairs\n" + HEADED, "ENGLISH", "zh", PAIRS),
        ("target\tsource\n" + "".join(f"{a}\t{b}\n" for a, b in PAIRS), "", "", BACK),
    ],
)
def test_tables(tmp_path, text, source, target, expected):
    assert corpus(tmp_path, {"pairs.txt": text}, source, target).read("train") == expected


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({"a.tsv": "en\tde\tfr\na\tb\tc\n"}, "", "1 'en', 2 'de', 3 'fr'"),
        ({"a.tsv": HEADED}, "fr", "no column 'fr'"),
        ({"a.txt": "one\tCC-BY 2.0\n"}, "", "has one column"),
        ({"a.csv": "id,text\n1,one\n2,two\n"}, "", "has one column"),
        ({"a.txt": "one\ntwo\n"}, "", "has one column"),
        ({"train.de": "a\nb\nc\n", "train.en": "a\nb\n"}, "", "has 3 lines and .* has 2"),
        ({"train.de": "a\n", "train.en": "a\n"}, "fr", "no language 'fr'"),
        ({"train.de": "a\n", "train.fr": "a\n"}, "", "cannot tell what to translate"),
        ({"train.de": "a\n", "train.en": "a\n", "val.de": "a\n"}, "", "val.de has no matching"),
    ],
)
def test_what_is_refused(tmp_path, files, source, message):
    with pytest.raises(InputError, match=message):
        corpus(tmp_path, files, source).splits()


def test_aligned_files_keep_their_alignment_and_count_what_is_skipped(tmp_path):
    files = {"train.de.gz": "eins\n\ndrei\u2028x\n\n\n", "train.en": "one\r\ntwo\r\nthree"}
    files |= {"val.de": "vier\n", "val.en": "four\n"}
    splits = corpus(tmp_path, files).splits()
    assert (splits.train, splits.dev) == (
        [("eins", "one"), ("drei\u2028x", "three")],
        [("vier", "four")],
    )
    assert splits.report.skipped == {"pairs with an empty side": 1}


@pytest.mark.parametrize(
    "names",
    [
        ("train.zh", "train.en"),
        ("zh/train.txt", "en/train.txt"),
        ("news-ref.zho-CN.txt", "news-src.eng.txt"),
        ("train.zh_CN", "train.en_XX"),
        ("chinese.txt", "english.txt"),
    ],
)
def test_aligned_files_by_any_usual_names_with_stray_carriage_returns(tmp_path, names):
    texts = "一\r二\n三\n四\n", "one two\r\nthree\r\nfour\rtimes\r\n"
    pairs = corpus(tmp_path, dict(zip(names, texts, strict=True))).read("train")
    assert pairs == [("一 二", "one two"), ("三", "three"), ("四", "four times")]


@pytest.mark.parametrize(
    "files",
    [
        {"a.de-en.de": "eins\n", "a.de-en.en": "one\n", "a.de-en.ids": "1 2\n", "a.de-en.xml": "<"},
        {"deu.txt": "eins\tone\n", "notes.txt": "Mine.\n"},
    ],
)
def test_other_files_are_not_taken_for_languages(tmp_path, files):
    assert corpus(tmp_path, files).read("train") == [("eins", "one")]


def test_a_dev_file_may_order_its_columns_otherwise(tmp_path):
    files = {"train.csv": "de,en\neins,one\n", "dev.csv": "en,de\ntwo,zwei\n"}
    assert corpus(tmp_path, files).splits().dev == [("zwei", "two")]


@pytest.mark.parametrize("test", [{"test.de": "zwei\n"}, {"test.de": "zwei\n", "test.en": "\n"}])
def test_test_sentences_with_no_translation_are_only_left_out(tmp_path, test):
    files = {"train.de": "eins\n", "train.en": "one\n"} | test
    report = corpus(tmp_path, files).splits(with_test=True).report
    assert {file.name for file in report.files if "unlabelled" in file.reason} == set(test)


def test_no_source_sentence_is_in_two_splits(tmp_path):
    text = "".join(f"source {n % 300}\ttarget {n}\n" for n in range(900))
    splits = corpus(tmp_path, {"pairs.tsv": text}).splits().examples.values()
    assert len(splits) == 3 and sum(map(len, splits)) == 900
    assert sum(len({pair.source for pair in split}) for split in splits) == 300


def test_any_file_is_read_or_refused(tmp_path):
    @given(st.text('ab1我\t\n",; ', max_size=40), st.sampled_from(["", "2", "en", "zh"]))
    def check(text, source):
        try:
            train = corpus(tmp_path, {"pairs.tsv": text}, source).splits().train
        except InputError:
            return
        assert train and all(map(all, train))

    check()


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        ("你好, 妳說「謝謝」了嗎?", "你好，你说“谢谢”了吗？"),
        ("它重3.5公斤,在a.txt里.", "它重3.5公斤，在a.txt里。"),
        ("打开文件.txt...", "打开文件.txt..."),
        ("It’s “ＯＫ”, isn't it?", "It's \"OK\", isn't it?"),
    ],
)
def test_standard_spelling(typed, standard):
    assert standard_spelling(typed) == standard


def test_joined_data_sets_are_folded_and_merged_before_they_are_split(tmp_path, monkeypatch):
    numbers = range(60)
    files = {
        "tatoeba-cmn-eng/cmn.txt": [f"Book {n}.\t這是書{n}.\tCC-BY" for n in numbers],
        "tatoeba-cmn-eng-opus/a.cmn": [f"这是书{n}。" for n in numbers],
        "tatoeba-cmn-eng-opus/a.en": [f"book {n}" for n in numbers],
        "tatoeba-cmn-eng-2025/a.csv": ["sentence,translation", "猫在睡觉。,The cat is asleep."],
        "tatoeba-cmn-eng-2025/alone.tsv": ["1\tcmn\t没有译文。", "2\tcmn\t也没有。"],
    }
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
    monkeypatch.setenv("NLPLAB_DATA", str(tmp_path))
    reader = PairReader(TranslatorSettings(source="en", target="zh", simplify=True, oversample=3))
    data = Source("tatoeba-cmn-eng+tatoeba-cmn-eng-opus+tatoeba-cmn-eng-2025")
    splits = Intake(data, reader).splits()
    cat = ("The cat is asleep.", "猫在睡觉。")
    pairs = [pair for split in splits.examples.values() for pair in split]
    assert sorted(pairs) == sorted([cat, *((f"book {n}", f"这是书{n}。") for n in numbers)])
    assert reader.augmented(splits.train) == [*splits.train, cat, cat]
