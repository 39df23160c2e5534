"""A two-layer network, in NumPy."""
