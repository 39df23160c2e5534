import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlplab.engine.data.corpus import paragraphs, read_corpus, split_documents
from nlplab.engine.data.sources import Source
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


def test_splits_count_only_beside_a_training_file(tmp_path):
    (tmp_path / "books" / "more").mkdir(parents=True)
    for name in ("the-trial.txt", "more/emma.txt", "README", "cover.png"):
        (tmp_path / "books" / name).write_text(name)
    source = Source.named(str(tmp_path / "books"))
    corpus = read_corpus(source)
    assert paragraphs(corpus.train) == ["more/emma.txt", "the-trial.txt"]
    assert "cover.png" in corpus.notes[0]
    (tmp_path / "books" / "train.txt").write_bytes(b"\xef\xbb\xbfone \r\ntwo")
    corpus = read_corpus(source)
    assert paragraphs(corpus.train) == ["more/emma.txt", "one", "two"]
    assert paragraphs(corpus.dev) == ["the-trial.txt"]


@pytest.mark.parametrize(("content", "cause"), [(b" \n", "no text"), (b"a\nb\0", "line 2")])
def test_what_is_not_text_is_refused(tmp_path, content, cause):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_corpus(Source.named(str(tmp_path / "a.txt")))


def test_demo_splits_share_no_sentence():
    corpus = read_corpus(Source(), demo_sentences=50)
    assert len(paragraphs(corpus.train)) == 50
    assert not set(paragraphs(corpus.train)) & set(paragraphs(corpus.dev + corpus.test))
