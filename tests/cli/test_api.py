import re
import subprocess
import sys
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


HOST = """
import ctypes, sys, torch
from nlplab import api

def state():
    return (
        torch.get_rng_state().tolist(), torch.get_num_threads(), torch.is_grad_enabled(),
        torch.get_default_dtype(), (torch.tensor(1e-40) * 2).item() > 0,
    )

looked_up = []
sys.addaudithook(lambda event, what: event == "ctypes.dlsym" and looked_up.append(what[1]))
before = state()
api.translate("我爱你。"), api.attend("我爱你。", "translator-zh-en-lstm")
api.fill_mask("a [MASK]")
api.predict("good", sys.argv[1])
assert state() == before and "mallopt" not in looked_up
"""


def test_the_hosts_allocator_and_torch_are_left_as_they_were():
    tuned = MANUAL.parents[1] / "tests/fixtures/release-0.1/runs/finetune-classify"
    subprocess.run([sys.executable, "-c", HOST, tuned], check=True)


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
