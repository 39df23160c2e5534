"""What holds for every reader, on a small file of each kind."""

import json
import struct
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.language import simplified
from nlplab.engine.data.sources import Source
from nlplab.engine.data.texts import TextReader
from nlplab.engine.data.treebank import read_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import SHIPPED, find_design
from nlplab.engine.files import read_text
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.images.data import ImageReader
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.translator.data import PairReader
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.vectors.formats import read_vectors
from nlplab.engine.labs.vectors.questions import read_questions

TREEBANK = (Path(__file__).parents[1] / "fixtures" / "tiny.conllu").read_text("utf-8")
QUESTION = {"id": "1", "question": "Who?", "answers": [{"text": "Ann", "answer_start": 0}]}
SQUAD = {"data": [{"title": "A", "paragraphs": [{"context": "Ann ran.", "qas": [QUESTION]}]}]}


def trees(path):
    return [sentence.tree for sentence in read_conllu(read_text(path), path)]


def text(path):
    return Intake(Source(str(path)), TextReader()).require("train")


def pairs(path):
    return Intake(Source(str(path)), PairReader(TranslatorSettings())).require("train")


def examples(path):
    return Intake(Source(str(path)), ExampleReader(FinetuneSettings())).require("train")


def numbers(path):
    examples = Intake(Source(str(path)), ImageReader(ImageSettings())).require("train")
    return [each.label for each in examples], [each.inputs.tolist() for each in examples]


def vectors(path):
    stored = read_vectors(path)
    return stored.meta["words"], stored.weights["vectors"].tolist()


def questions(path):
    return [(each.words, each.similarities) for each in read_questions(Source(str(path)))]


def design(path):
    found = find_design(str(path))
    return found.claim, found.arms, found.expectations


SAMPLES = {
    "trees.conllu": (trees, TREEBANK),
    "book.txt": (text, "It was late.\n天黑了。\nNobody came.\n"),
    "pairs.tsv": (pairs, "source\ttarget\nHi.\t嗨。\nRun, Tom!\t汤姆，跑！\nWait.\t等等。\n"),
    "classes.csv": (examples, 'text,label\n"Fine, really",pos\n太差了,neg\nDull,neg\n'),
    "nli.jsonl": (examples, '{"premise": "A", "hypothesis": "B", "label": 1}\n' * 3),
    "tags.tsv": (examples, "words\ttags\nDogs bark\tNOUN VERB\nRun\tVERB\n"),
    "squad.json": (examples, json.dumps(SQUAD, indent=1) + "\n"),
    "xor.csv": (numbers, "a,b,label\n0,0,no\n0,1.5,yes\n1,0,yes\n1,1.5,no\n"),
    "vectors.txt": (vectors, "3 2\ncat 0.5 -1\n猫 0.25 1e-3\ndog 1 2\n"),
    "similar.tsv": (questions, "word1\tword2\tscore\ncat\tdog\t7.5\ncat\tcar\t1\nsun\tmoon\t6\n"),
    "analogies.txt": (questions, ": family\nboy girl man woman\nhe she his her\n"),
    "claim.toml": (design, (SHIPPED / "standardising.toml").read_text("utf-8")),
}
HABITS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "blank lines": lambda text: f"\n{text}\n\n",
    "no final newline": lambda text: text.rstrip("\n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
}
ORDER = "trailing spaces", "blank lines", "no final newline", "CRLF", "BOM"
DAMAGE = st.lists(
    st.tuples(
        st.integers(0, 10_000),
        st.integers(0, 8),
        st.sampled_from([b"", b"\n", b"\t", b",", b'"', b"[", b"{}", b"-1", b"9" * 30, b"\xff"])
        | st.sampled_from([b"\0", b"nan", b"null", b" ", b"#", b"=", "猫²".encode()]),
    ),
    min_size=1,
    max_size=3,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("my 数据")


def damaged(data, changes):
    for place, length, new in changes:
        place %= len(data) + 1
        data = data[:place] + new + data[place + length :]
    return data


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=32)
@given(habits=st.sets(st.sampled_from(ORDER)))
def test_how_a_file_was_saved_changes_nothing(folder, name, habits):
    (read, content), path = SAMPLES[name], folder / name
    path.write_bytes(content.encode())
    clean = read(path)
    for habit in filter(habits.__contains__, ORDER):
        content = HABITS[habit](content)
    path.write_bytes(content.encode())
    assert read(path) == clean


@pytest.mark.parametrize("name", SAMPLES)
@given(changes=DAMAGE)
def test_a_damaged_file_is_read_or_refused_by_name(folder, name, changes):
    (read, content), path = SAMPLES[name], folder / name
    path.write_bytes(damaged(content.encode(), changes))
    try:
        assert read(path)
    except InputError as error:
        assert name in str(error)


@given(changes=DAMAGE)
def test_a_damaged_idx_file_is_read_or_refused_by_name(folder, changes):
    (folder / "x-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, 2) + b"\0\1")
    path = folder / "x-images-idx3-ubyte"
    path.write_bytes(damaged(struct.pack(">4I", 0x803, 2, 2, 2) + bytes(range(8)), changes))
    try:
        assert numbers(path)[0] == ["0", "1"]
    except InputError as error:
        assert path.name in str(error)


@pytest.mark.parametrize(
    ("typed", "folded"),
    [
        ("妳在這裡看著甚麼？", "你在这里看着什么？"),
        ("這本書很著名，用 Python 寫的", "这本书很著名，用 Python 写的"),
        ("效果显著，\0乾隆", "效果显著，\0乾隆"),
    ],
)
def test_traditional_chinese_is_simplified_and_all_else_left_alone(typed, folded):
    assert simplified(typed) == folded
