"""The terminal app, and the pictures that it shares with the command line."""

import os

# Under the Kitty keyboard protocol, an input method's phrase comes as one escape sequence, and
# Textual gives up on those longer than about four Chinese characters. It reads this when imported.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
