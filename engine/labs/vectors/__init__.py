"""Word vectors, by counting (SVD) and by predicting (skip-gram)."""
