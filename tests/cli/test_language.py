"""Choosing the language, and typing Chinese, with the real command on a pseudo-terminal."""

import os
import sys

import pexpect
import pytest

from nlplab.engine import messages
from nlplab.engine.remembered import recall

PHRASE = "我们学校有两千个学生，请把窗户关上。"


@pytest.mark.parametrize(
    ("variables", "remembered", "expected"),
    [
        ({}, "", "en"),
        ({"LANG": "zh_CN.UTF-8"}, "", "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "", "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "zh_SG", "LC_ALL": ""}, "", "zh"),
        ({"LANG": "zh_CN.UTF-8"}, "en", "en"),
        ({"LANG": "de_DE"}, "zh", "zh"),
        ({"NLPLAB_LANG": "en", "LANG": "zh_CN"}, "zh", "en"),
        ({"NLPLAB_LANG": "ZH-cn"}, "en", "zh"),
    ],
)
def test_the_variable_comes_before_the_switch_and_the_switch_before_the_locale(
    monkeypatch, variables, remembered, expected
):
    for name in ("NLPLAB_LANG", *messages.LOCALE_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    if remembered:
        messages.remember_language(remembered)
    monkeypatch.setattr(messages, "_language", "")
    assert messages.language() == expected


def test_a_committed_phrase_arrives_whole_and_the_switch_is_remembered(nlplab, monkeypatch):
    monkeypatch.delenv("NLPLAB_LANG")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    environment = {k: v for k, v in os.environ.items() if k != "TEXTUAL_DISABLE_KITTY_KEY"}
    command = ["-m", "nlplab", "tui", "parser"]
    with pexpect.spawn(sys.executable, command, env=environment, encoding="utf-8") as app:
        app.timeout = 60
        app.expect_exact("nsubj")
        # Like a terminal, speak the Kitty protocol only if the app has asked for it.
        asked = "\x1b[>" in app.before
        codes = ":".join(str(ord(character)) for character in PHRASE)
        app.send(f"\x1b[0;;{codes}u" if asked else PHRASE)
        app.send("\r")
        app.expect_exact("parser-zh")
        assert PHRASE in recall("parser").values()

        app.send("\x0c")
        app.expect_exact("Cancel")
        app.send("\r")
        app.expect_exact("退出")
        app.expect_exact("窗户")
        app.send("？")
        app.expect_exact("依存")
        app.close(force=True)
    assert "用法" in nlplab("--help").stdout
