"""A transition-based dependency parser. Read arc_standard.py first, then model.py."""
