"""BERT: pre-training a small one, fine-tuning any, and looking inside."""
