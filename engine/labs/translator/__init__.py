"""Translation: LSTM, Transformer and non-autoregressive models, trained on sentence pairs."""
