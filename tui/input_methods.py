"""Keys as they come while a Chinese input method is on."""

from string import ascii_lowercase, digits

from textual import events

FULL_WIDTH = ord("ａ") - ord("a")
# What it sends for the keys that are commands. A capital is left to begin a sentence.
KEYS = {
    "？": ("question_mark", "?"),
    "【": ("left_square_bracket", "["),
    "】": ("right_square_bracket", "]"),
    "「": ("left_square_bracket", "["),
    "」": ("right_square_bracket", "]"),
    "［": ("left_square_bracket", "["),
    "］": ("right_square_bracket", "]"),
    "，": ("comma", ","),
    "。": ("full_stop", "."),
    "＋": ("plus", "+"),
    "－": ("minus", "-"),
    "\N{IDEOGRAPHIC SPACE}": ("space", " "),
} | {chr(ord(key) + FULL_WIDTH): (key, key) for key in ascii_lowercase + digits}


def as_command(event: events.Key) -> events.Key:
    """For when no text is being typed."""
    return events.Key(*KEYS[event.character]) if event.character in KEYS else event
