import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlplab.engine.data.corpus import paragraphs, split_documents
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.data.texts import ExactTextReader, TextReader
from nlplab.engine.errors import InputError

PROSE = [
    " ".join(f"The {n} sailors rowed past the {place} before dawn." for n in range(9))
    for place in ("harbour", "old lighthouse", "reef")
]


def layout(text):
    return [document.paragraphs for document in split_documents(text, "file")]


def test_a_wrapped_book_gets_its_paragraphs_back():
    assert layout("\n\n".join(textwrap.fill(each, 70) for each in PROSE)) == [PROSE]


def test_wrapped_chinese_is_joined_without_spaces():
    text = "水手们在天亮以前划过了灯塔，" * 20 + "到了。"
    assert layout("\n".join(textwrap.wrap(text, 33))) == [[text]]


def test_lines_are_paragraphs_and_blank_lines_end_documents():
    assert layout("I like NLP\nI like cats\n\n\nI enjoy flying\nSo do I") == [
        ["I like NLP", "I like cats"],
        ["I enjoy flying", "So do I"],
    ]
    assert layout("\n\n".join(PROSE)) == layout("\n".join(PROSE)) == [PROSE]


def test_wikitext_titles_start_articles():
    text = " \n = Cats = \n \n A well @-@ fed <unk> . \n \n = = Diet = = \n \n Key : \n"
    text += " = Goals ; A = \n 1 @,@ 000 \n \n = Dogs = \n \n Woof . \n"
    cats, dogs = split_documents(text, "file")
    assert (cats.title, dogs.title) == ("Cats", "Dogs")
    assert cats.paragraphs == ["Cats", "A well-fed <unk> .", "Diet", "Key :", "Goals ; A", "1,000"]


@given(st.text("ab 我.\n\t", max_size=400))
def test_no_text_is_lost(text):
    found = paragraphs(split_documents(text, "file"))
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(each and "\n" not in each for each in found)


def texts(path, reader=TextReader):
    splits = Intake(Source(str(path)), reader()).splits(with_test=True)
    return {split: [each.text for each in found] for split, found in splits.examples.items()}


def test_splits_count_only_beside_a_training_file_or_as_a_whole_name(tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("the-trial.txt", "more/emma.txt", "test.txt", "README", "cover.png"):
        (tmp_path / name).write_text(name)
    assert texts(tmp_path) == {"train": ["more/emma.txt", "the-trial.txt"], "test": ["test.txt"]}
    (tmp_path / "train.txt").write_bytes(b"\xef\xbb\xbfone \r\ntwo")
    assert texts(tmp_path)["train"] == ["more/emma.txt", "one", "two"]
    assert texts(tmp_path)["dev"] == ["the-trial.txt"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"title": "A long title", "text": "one\\ntwo"}\n{"text": "three"}\n'),
        ("a.json", '[\n "one",\n "two",\n "three"\n]'),
        ("wiki_00", '<doc id="1">\none\ntwo\n</doc>\n<doc id="2">\nthree\n</doc>\n'),
        ("a.csv", "stars,words\n1,one\n2,two\n3,three\n"),
    ],
)
def test_of_a_table_or_a_dump_only_the_text_is_learnt(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert texts(tmp_path) == texts(tmp_path / name) == {"train": ["one", "two", "three"]}


@pytest.mark.parametrize(("content", "cause"), [(b" \n", "no paragraphs"), (b"a\nb\0", "line 2")])
def test_what_is_not_text_is_refused(tmp_path, content, cause):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        texts(tmp_path / "a.txt")


def test_an_exact_text_keeps_every_character_and_holds_out_its_last_tenth(tmp_path):
    text = "".join(f"  ROMEO {n}:\n\tWell, {n * n}  ducats. \n\n\n" for n in range(300)) + "End"
    (tmp_path / "play.txt").write_text(text)
    found, cut = texts(tmp_path / "play.txt", ExactTextReader), len(text) * 9 // 10
    assert ("".join(found["train"]), "".join(found["dev"])) == (text[:cut], text[cut:])


def test_a_book_that_is_there_twice_is_not_trained_on_where_it_is_held_out(tmp_path):
    book = "".join(f"Day {n}. The sailors rowed past the harbour.\nYes.\n" for n in range(300))
    for name in ("book.txt", "book (copy).txt"):
        (tmp_path / name).write_text(book)
    found = texts(tmp_path)
    assert set(found["train"]) & set(found["dev"]) == {"Yes."}


def test_demo_splits_share_no_sentence():
    train, dev, test = Intake(Source(), TextReader()).splits(with_test=True).examples.values()
    assert not set(train) & set(dev + test)
