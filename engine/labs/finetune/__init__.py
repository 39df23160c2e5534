"""Fine-tuning an encoder to classify, tag or answer."""
