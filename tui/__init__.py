"""The terminal app, and the pictures that it shares with the command line."""
