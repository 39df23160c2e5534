import re
from pathlib import Path

import pytest

from nlplab import api

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_manuals_example(capsys):
    [example] = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    exec(example, {})
    printed = capsys.readouterr().out
    assert "chased" in printed and "love" in printed


def test_bad_input_raises_and_notes_warn(tmp_path):
    with pytest.raises(api.InputError, match="the text, line 2"):
        api.solve("tractor", "\ufeff1 5 5\r\n7 x\r\n")
    with pytest.raises(api.InputError, match="Close spellings: london"):
        api.neighbours("lodnon")
    with pytest.warns(UserWarning, match="Cyrillic"):
        api.parse("Собака лает.")
    (tmp_path / "bad.csv").write_text("a,label\n1,x\noops,y\n")
    with pytest.raises(api.InputError, match="line 3"):
        api.train("images", tmp_path / "bad.csv")


def test_any_iterable_is_translated_and_no_special_token_fills_a_mask():
    assert api.translate(line for line in ["我爱你。", ""]) == ["I love you.", ""]
    with pytest.raises(api.InputError, match="nan"):
        api.translate(["我爱你。", float("nan")])
    assert all("[" not in each.label[:-1] for each in api.fill_mask("the [MASK]", top=50)[0])
