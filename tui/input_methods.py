"""Keys as they come while a Chinese input method is on."""

from textual import events

# What it sends for the marks that are commands.
KEYS = {
    "？": ("question_mark", "?"),
    "【": ("left_square_bracket", "["),
    "】": ("right_square_bracket", "]"),
    "「": ("left_square_bracket", "["),
    "」": ("right_square_bracket", "]"),
    "，": ("comma", ","),
    "。": ("full_stop", "."),
}


def as_command(event: events.Key) -> events.Key:
    """For when no text is being typed."""
    return events.Key(*KEYS[event.character]) if event.character in KEYS else event
