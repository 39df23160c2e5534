"""Word vectors, by counting and by prediction."""
