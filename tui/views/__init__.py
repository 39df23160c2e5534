"""One class a view. Start with `view.py`, then `model_view.py`."""
