"""Contest algorithms."""
