"""Any BERT-like encoder, ours or published: opening it, and what it can be asked."""
