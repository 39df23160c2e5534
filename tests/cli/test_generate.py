"""`generate` and `lens`, on the starter."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from nlplab import api
from nlplab.commands import build_app
from nlplab.engine.errors import InputError

PROMPT = "Once upon a"


def run(*arguments, input=None):
    words = list(map(str, arguments))
    return CliRunner().invoke(build_app(words), words, input, catch_exceptions=False)


def test_it_prints_the_prompt_and_its_continuation_wherever_the_prompt_comes_from():
    greedy = ("--temperature", 0, "--length", 1)
    assert run("generate", PROMPT, *greedy).stdout == "Once upon a time\n"
    assert run("generate", *greedy, input=f"{PROMPT}\n").stdout == "Once upon a time\n"
    assert api.generate(PROMPT, temperature=0, length=1) == "Once upon a time"
    assert api.generate(" [b]as  typed\n", length=0) == " [b]as  typed\n"


def test_it_prints_each_token_before_it_draws_the_next(monkeypatch):
    from nlplab.engine.decoding import sampler

    printed, draw = [], sampler.next_token

    def spy(*arguments):
        printed.append(sys.stdout.buffer.getvalue().decode())
        return draw(*arguments)

    monkeypatch.setattr(sampler, "next_token", spy)
    run("generate", PROMPT, "--temperature", 0, "--length", 2)
    assert printed == ["Once upon a", "Once upon a time"]


def test_the_seed_decides_the_text():
    first, again, other = (api.generate(PROMPT, length=30, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_trace_in_json_explains_each_token():
    options = ("--length", 6, "--top-k", 3, "--temperature", 2, "--trace")
    found = json.loads(run("generate", "She saw a", *options, "--json").stdout)
    assert found["text"] == "She saw a" + found["continuation"] and len(found["steps"]) == 6
    for step, token in zip(found["steps"], found["tokens"], strict=True):
        shares = [each["after_top_p"] for each in step["candidates"]]
        rank = [each["token"] for each in step["candidates"]].index(token)
        assert sum(shares[:3]) == pytest.approx(1)
        assert sum(shares[:rank]) <= step["random_number"] < sum(shares[: rank + 1])
    printed = run("generate", "She saw a", *options).stdout
    assert found["steps"][0]["label"] in printed and printed.endswith(found["text"] + "\n")


def test_the_lens_ends_in_the_models_own_prediction():
    found = json.loads(run("lens", PROMPT, "--json").stdout)
    assert found["tokens"] == ["Once", "▁upon", "▁a"] and len(found["layers"]) == 5
    assert found["layers"][-1][-1]["label"] == "▁time" and "time" in run("lens", PROMPT).stdout


def test_a_long_prompt_is_announced_apart_from_the_text():
    done = run("generate", "a cat " * 200, "--length", 1)
    assert "cut to its last 128" in done.stderr and done.stdout.startswith("a cat " * 200)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--length", 10**9), "--length"),
        (("--length", -1), "not -1"),
        (("--model", "bert-en"), "does not continue"),
    ],
)
def test_what_cannot_be_done_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        run("generate", "a", *options)


def test_generating_loads_no_torch():
    code = "import sys; from nlplab import api; api.generate(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
