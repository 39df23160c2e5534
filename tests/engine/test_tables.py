import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlplab.engine.data.tables import read_table
from nlplab.engine.errors import InputError

KNOWN = ("text", "label")
ROWS = [["good, really", "yes"], ['a "bad" one', "no"], ["很好", "yes"]]


def written(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", [[], [["My reviews"], []], [["Reviews", ""], ["May", "2024"]]])
def test_a_saved_table_reads_like_the_clean_one(separator, above):
    text = written([*above, [" TEXT", "Label "], ROWS[0], ["", ""], *ROWS[1:]], separator)
    table = read_table(text, "f", KNOWN)
    assert table.rows == ROWS
    assert table.find("--label", ["label"]) == 1
    assert table.lines[-1] == len(above) + 5
    assert bool(table.notes) == bool(above)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.text('ab,;"果 \n', min_size=1).map(lambda t: f"x{t}x".replace(" \n", "")), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(texts, separator):
    rows = [[text.replace(" \n", "\n"), "1"] for text in texts]
    assert read_table(written([KNOWN, *rows], separator), "f", KNOWN).rows == rows


def test_json_lines_and_arrays():
    records = [{"text": "a", "label": 1}, {"label": None, "text": "b", "tags": ["X"]}]
    for text in "\n\n".join(map(json.dumps, records)), json.dumps(records, indent=1):
        assert read_table(text, "f").rows == [["a", "1", ""], ["b", "", '["X"]']]


TWO = [{"text": 'a "b"', "label": "yes"}, {"text": "c, d", "label": "no"}]
CELLS = [list(record.values()) for record in TWO]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"version": 1, "data": TWO}, indent=1),
        ",\n".join(json.dumps(record, indent=1) for record in TWO),
        json.dumps(CELLS),
        "\n".join(map(json.dumps, CELLS)),
        json.dumps({name: dict(enumerate(each[name] for each in TWO)) for name in KNOWN}),
        json.dumps({name: [each[name] for each in TWO] for name in KNOWN}),
        json.dumps({"columns": KNOWN, "index": [0, 1], "data": CELLS}),
        json.dumps({"q1": TWO[0], "q2": TWO[1]}),
        '| text | label |\n|---|:--|\n| a "b" | yes |\n| c, d | no |\n',
        written([KNOWN, CELLS[0]]) + "\ufeff" + written([KNOWN, CELLS[1]]) + "\x1a",
        'text,label\n"a \\"b\\"",yes\n"c, d",no\n',
        written([KNOWN, [1, *CELLS[0]], [2, *CELLS[1]]]),
    ],
)
def test_tables_as_other_programs_write_them(text):
    assert [row[-2:] for row in read_table(text, "f", KNOWN).rows] == CELLS


def test_quotes_in_a_plain_tsv_are_text():
    text = '"Look," she said.\t看\n"Open\t开\nshut"\t关\n'
    assert read_table(text, "f").cells(0) == ['"Look," she said.', '"Open', 'shut"']


def test_commas_in_a_single_column_are_text():
    assert read_table('text\na, b\n"c, d"\ne, f\n', "f", KNOWN).cells(0) == ["a, b", "c, d", "e, f"]


def test_unknown_headers_are_told_from_data():
    xor = "0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
    assert read_table("a,b,xor\n" + xor, "f").names == ["a", "b", "xor"]
    assert len(read_table(xor, "f").rows) == 4
    assert read_table("Satz;Urteil\n" + "gut;ja\nmies;nein\n" * 4, "f").names == ["Satz", "Urteil"]
    assert read_table("1,5;2\n2,5;3\n", "f").numbers(0) == [1.5, 2.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,label\na,1\nb, and c,0\n", "line 3: this row has 3 cells"),
        ('text,label\na,1\nb,1\n"c,0\nd,1\n', "line 4: a quote"),
        ('{"text": "a"}\n{"text": }\n', "line 2: this is not valid JSON"),
        (json.dumps({"train": TWO, "extra": TWO}), "several tables"),
        ("<!DOCTYPE html>\n<p>a,b", "a web page"),
        (str(TWO), "printed by Python"),
        ("text,label\n", "no row below"),
        ("\n\n", "holds no rows"),
        ("a,b\nx,1\ny,0\n", "The columns are: 1 'a', 2 'b'. Choose by name or number with --text"),
        ("text,Text,label\nx,y,1\n", "both 'text' and 'Text'"),
    ],
)
def test_bad_tables_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_table(text, "f", KNOWN).find("--text", (), chosen="text")


def test_a_chinese_header_is_known_by_how_its_names_begin():
    table = read_table("英文句子\t中文句子\nHi.\t嗨。\n", "t", ["英文", "中文"])
    assert table.rows == [["Hi.", "嗨。"]]


def test_numbers_as_people_type_them():
    assert read_table("a;b\n−1,5;x\n２;y\n", "t", ["a"]).numbers(0) == [-1.5, 2]
    with pytest.raises(InputError, match="line 3: column 'a' needs a number, not '1,200'"):
        read_table("a\tb\n3.5\tx\n1,200\ty\n", "t", ["a"]).numbers(0)


def test_a_stray_line_above_json_lines_is_named():
    with pytest.raises(InputError, match="line 1: this is not valid JSON"):
        read_table('# my data\n{"text": "a", "label": 1}\n', "t")
