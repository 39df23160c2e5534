"""Small computations that each show one idea. They need no model, no data and no torch."""
