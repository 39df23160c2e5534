"""Beam search and sampling, for any model that writes a token at a time."""
