"""Pre-training a small BERT."""
