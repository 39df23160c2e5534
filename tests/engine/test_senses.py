"""Finding a word's uses in sentences."""

from nlplab.engine.encoders.samples import find_uses, read_rows


def test_senses_find_the_word_and_its_place():
    rows = read_rows("river\tThe embankment by the Bank\nA bank, *the bank*\n", "f")
    assert find_uses("bank", rows).spans == ((22, 26), (8, 16))
    assert find_uses("", read_rows("I saw a bat. The bat flew.", "f")).word == "bat"
    assert read_rows("Sense;Sentence\nx;a bat\ny;the bat\n", "f") == [
        ("x", "a bat"),
        ("y", "the bat"),
    ]
    assert len(find_uses("果").sentences) == len(find_uses("bank").sentences) == 10
