"""The engine's messages, as the app shows them. They are written with the command line in mind."""

import re

from nlplab.engine.messages import ENGLISH, _, language
from nlplab.engine.settings import label_of
from nlplab.engine.wrapping import WIDE

KEYS = {
    "train": _("“train” (key s)"),
    "runs resume": _("“resume” (key p)"),
    "runs fork": _("“fork” (key b)"),
    "runs list": _("the Runs pane"),
    "experiment list": _("the Experiments pane"),
    "data list": _("the catalogue"),
    "data get": _("“train” (key t)"),
}
# Chinese sets Latin letters off with spaces, which go when Chinese takes the letters' place.
_GAP_BEFORE, _GAP_AFTER = "", ""
if language() != ENGLISH:
    _GAP_BEFORE, _GAP_AFTER = f"((?<=[{WIDE}]) )?", f"( (?=[{WIDE}]))?"
_PARTS = re.compile(
    r"(?P<quotation>“[^”]*”|\"[^\"]*\"|(?<!\w)'[^']*')"
    r"|(?P<aside>( \(| ?（)`nlplab [^`]*`[)）])"
    rf"|{_GAP_BEFORE}`nlplab (?P<command>{'|'.join(KEYS)})\b[^`]*`{_GAP_AFTER}"
    rf"|{_GAP_BEFORE}(?<![^\s({WIDE}])--(?P<option>[a-z]+(-[a-z0-9]+)*)(?a:\b){_GAP_AFTER}"
)


def without_options(message: str) -> str:
    """`--min-count` becomes the form's field “min count”. What is quoted is the user's own."""

    def reworded(match: re.Match[str]) -> str:
        if match["option"] == "with":
            return _("nlplab started with")
        if match["option"]:
            return f"“{label_of(match['option'].replace('-', '_'))}”"
        if not match["command"]:
            return match["quotation"] or ""
        words = KEYS[match["command"]]
        begins_a_sentence = message[: match.start()].endswith(". ")
        return words[0].upper() + words[1:] if begins_a_sentence else words

    return _PARTS.sub(reworded, message)
