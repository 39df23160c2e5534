"""The engine's messages, as the app shows them. They are written with the command line in mind."""

import re

from nlplab.engine.settings import label_of

KEYS = {
    "train": "“train” (key s)",
    "runs resume": "“resume” (key p)",
    "runs fork": "“fork” (key b)",
    "runs list": "the Runs pane",
    "experiment list": "the Experiments pane",
    "data list": "the catalogue",
    "data get": "“train” (key t)",
}
_PARTS = re.compile(
    r"(?P<quotation>“[^”]*”|\"[^\"]*\"|(?<!\w)'[^']*')"
    r"|(?P<aside> \(`nlplab [^`]*`\))"
    rf"|`nlplab (?P<command>{'|'.join(KEYS)})\b[^`]*`"
    r"|(?<![^\s(])--(?P<option>[a-z]+(-[a-z0-9]+)*)\b"
)


def without_options(message: str) -> str:
    """`--min-count` becomes the form's field “min count”. What is quoted is the user's own."""

    def reworded(match: re.Match[str]) -> str:
        if match["option"] == "with":
            return "nlplab started with"
        if match["option"]:
            return f"“{label_of(match['option'].replace('-', '_'))}”"
        if not match["command"]:
            return match["quotation"] or ""
        words = KEYS[match["command"]]
        begins_a_sentence = message[: match.start()].endswith(". ")
        return words[0].upper() + words[1:] if begins_a_sentence else words

    return _PARTS.sub(reworded, message)
