"""Torch parts that several labs share."""
