import math
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

from nlplab import api
from nlplab.engine.decoding.search import next_log_probabilities

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_manuals_example(capsys):
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    exec("\n".join(examples), {})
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


STORED = MANUAL.parents[1] / "tests/fixtures/release-0.1/runs"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("ask", "texts"),
    [
        (api.parse, ["Dogs bark. Cats do not.", "我爱你。"]),
        (lambda text: api.analogy("man", text, "woman", top=2), ["king", "boy"]),
        (api.neighbours, ["london", "red"]),
        (lambda text: api.solve("maze", text), ["S#G", "S.G"]),
        (lambda text: api.generate(text, length=3), ["Once", ""]),
    ],
)
def test_a_list_gives_what_each_text_gives(ask, texts):
    assert ask(np.array(texts)) == [ask(text) for text in texts]
    assert ask([]) == []


def test_masks_are_filled_in_a_batch_as_they_are_alone():
    texts = ["a [MASK]", "[MASK] is [MASK]"]
    for together, text in zip(api.fill_mask(np.array(texts), top=2), texts, strict=True):
        for batched, alone in zip(together, api.fill_mask(text, top=2), strict=True):
            found = {each.label: each.probability for each in batched}
            assert found == pytest.approx({each.label: each.probability for each in alone}, 1e-4)
    assert api.fill_mask([]) == []


def test_lists_are_predicted_together_and_pair_up():
    tuned, texts = STORED / "finetune-classify", ["good", "a very bad film indeed"]
    for together, text in zip(api.predict(texts, tuned), texts, strict=True):
        assert together.probabilities == pytest.approx(api.predict(text, tuned).probabilities)
    assert api.predict([], tuned) == [] and api.parse(["", "Hi."])[0] == []
    maps = api.attend("我爱你。", second=["I love you.", "No."])
    assert len(maps[0]["cross"].queries.pieces) > len(maps[1]["cross"].queries.pieces)
    with pytest.raises(api.InputError, match="1 texts and another 2"):
        api.attend(["a"], second=["b", "c"])


def greedy(decoder, length):
    tokens = []
    while len(tokens) < length and decoder.end not in tokens:
        tokens.append(decoder.log_probabilities(tokens).argmax())
    return decoder.text(tokens)


@pytest.mark.parametrize("model", ["translator-zh-en", "translator-zh-en-lstm"])
def test_a_greedy_loop_translates_as_we_do(model):
    decoder = api.decoder("他昨天买了一本书。", model)
    assert [greedy(decoder, decoder.limit)] == api.translate("他昨天买了一本书。", model, beam=1)


def test_a_greedy_loop_continues_a_text_as_we_do():
    written = greedy(api.decoder("Once upon a", "gpt-stories"), 30)
    assert "Once upon a" + written == api.generate("Once upon a", length=30, temperature=0)


@pytest.mark.parametrize("model", ["translator-zh-en", "translator-zh-en-lstm", "gpt-stories"])
def test_prefixes_may_be_asked_about_together_and_in_any_order(model):
    decoder = api.decoder("我爱你。" if "zh" in model else "Once", model)
    for asked in ([[9], [8]], [[8, 7], [9, 7], [8, 9]], [[9, 7, 7], [], [7], [7]]):
        alone = [next_log_probabilities(decoder._generation.decoder(), each) for each in asked]
        np.testing.assert_allclose(decoder.log_probabilities(asked), alone, atol=1e-3)
    assert decoder.log_probabilities(torch.full((decoder.limit - 1,), 9)).shape == (decoder.size,)
    for bad in ([decoder.size], [-1], "text", [0.5], [9] * decoder.limit):
        with pytest.raises(api.InputError):
            decoder.log_probabilities(bad)


VALUES = [[-2, 0.5], [math.nan, 1]]


@pytest.mark.parametrize(
    "matrix",
    [
        VALUES,
        np.array([VALUES], np.float16),
        torch.tensor(VALUES, dtype=torch.bfloat16, requires_grad=True) * 1,
        list(torch.tensor(VALUES, requires_grad=True)),
        torch.tensor(VALUES).to_sparse(),
    ],
)
def test_a_heatmap_of_anything_shows_its_numbers_and_labels(matrix, capsys):
    api.heatmap(matrix, ["我爱", "[/x]"], np.array(["[b]", "\x1b"]))
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[:3] == [["[b]", "␛"], ["我爱", "-2", ".50"], ["[/x]", "nan", "1"]]
    assert lines[-1][0] == "-2" and "1 not finite" in " ".join(lines[-1])


def test_a_heatmap_scales_tiny_numbers_and_refuses_what_is_no_matrix(capsys):
    api.heatmap([2.5e-7, -1.5e-7])
    printed = capsys.readouterr().out
    assert "2.5 -1.5" in " ".join(printed.split()) and "units of 1e-07" in printed
    api.heatmap([[1234, 3]])
    assert ["0", "1234", "3"] in map(str.split, capsys.readouterr().out.splitlines())
    for bad in ([[1], [1, 2]], np.ones((2, 2, 2)), [], [["a"]], torch.ones(1).expand(10**5, 10**5)):
        with pytest.raises(api.InputError, match="A heatmap takes"):
            api.heatmap(bad)
    with pytest.raises(api.InputError, match="2 columns, and 3 labels"):
        api.heatmap([[1, 2]], columns="abc")


def test_a_notebook_gets_one_image(monkeypatch, capsys):
    shown, module = [], ModuleType("IPython.display")
    module.display = lambda forms, **_: shown.append(forms)
    monkeypatch.setitem(sys.modules, "IPython.display", module)
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    api.heatmap([[1]], ["<b>"], ["我"])
    [forms] = shown
    assert "<b>" in "".join(ElementTree.fromstring(forms["image/svg+xml"]).itertext())
    assert "我" in forms["text/plain"] and capsys.readouterr().out == ""
