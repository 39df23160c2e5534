"""The one beam search, for any model that writes a token at a time."""
