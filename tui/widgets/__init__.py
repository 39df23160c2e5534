"""Textual widgets that several panes share."""
