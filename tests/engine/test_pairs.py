import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.data import Corpus
from nlplab.engine.labs.translator.pairs import Direction

PAIRS = [("Hello, you.", "你好。"), ('Say "no".', "说不。")]
BACK = [pair[::-1] for pair in PAIRS]
TATOEBA = "".join(f"{en}\t{zh}\tCC-BY 2.0 (France) Attribution\n" for en, zh in PAIRS)
HEADED = 'ID;Chinese;English\n1;你好。;Hello, you.\n2;说不。;"Say ""no""."\n'


def corpus(folder, files, source="", target="", notes=None):
    for name, text in files.items():
        data = text.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    path = folder if len(files) > 1 else folder / name
    return Corpus(
        Source(str(path)), Direction(source, target), ([] if notes is None else notes).append
    )


@pytest.mark.parametrize(
    ("text", "source", "target", "expected"),
    [
        (TATOEBA, "", "", PAIRS),
        (TATOEBA, "2", "1", BACK),
        (TATOEBA, "zh", "en", BACK),
        (TATOEBA, "", "English", BACK),
        ("\ufeff" + TATOEBA.replace("\n", " \r\n\r\n"), "en", "", PAIRS),
        (HEADED, "", "", BACK),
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
        ({"a.txt": "one\ntwo\n"}, "", "has one column"),
        ({"train.de": "a\nb\nc\n", "train.en": "a\nb\n"}, "", "has 3 lines and .* has 2"),
        ({"train.de": "a\n", "train.en": "a\n"}, "fr", "no language 'fr'"),
        ({"train.de": "a\n", "train.fr": "a\n"}, "", "cannot tell what to translate"),
        ({"train.de": "a\n", "train.en": "a\n", "val.de": "a\n"}, "", "val.de has no matching"),
    ],
)
def test_what_is_refused(tmp_path, files, source, message):
    with pytest.raises(InputError, match=message):
        corpus(tmp_path, files, source).for_training()


def test_aligned_files_keep_their_alignment_and_count_what_is_skipped(tmp_path):
    files = {"train.de.gz": "eins\n\ndrei\u2028x\n\n\n", "train.en": "one\r\ntwo\r\nthree"}
    files |= {"val.de": "vier\n", "val.en": "four\n"}
    train, dev = corpus(tmp_path, files, notes=(notes := [])).for_training()
    assert (train, dev) == ([("eins", "one"), ("drei\u2028x", "three")], [("vier", "four")])
    assert notes == ["train.de.gz: skipped 1 pair(s) with an empty side."]


def test_no_source_sentence_is_in_two_splits(tmp_path):
    text = "".join(f"source {n % 300}\ttarget {n}\n" for n in range(900))
    pairs = corpus(tmp_path, {"pairs.tsv": text})
    splits = [*pairs.for_training(), pairs.for_scoring(trained_on=True)[0]]
    assert all(splits) and sum(map(len, splits)) == 900
    assert sum(len({pair.source for pair in split}) for split in splits) == 300


def test_any_file_is_read_or_refused(tmp_path):
    @given(st.text('ab1我\t\n",; ', max_size=40), st.sampled_from(["", "2", "en", "zh"]))
    def check(text, source):
        try:
            train, _ = corpus(tmp_path, {"pairs.tsv": text}, source).for_training()
        except InputError:
            return
        assert train and all(map(all, train))

    check()
