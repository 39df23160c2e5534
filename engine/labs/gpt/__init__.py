"""The GPT lab: a decoder-only Transformer that learns to continue any text."""
