"""A two-layer network in plain NumPy, for small images and tables of numbers."""
