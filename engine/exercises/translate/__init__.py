"""A translator: its subwords, its layers and its search."""
