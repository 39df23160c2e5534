"""Contest algorithms, and one file a problem."""
