"""What BERT and a GPT add to the Transformer."""
