"""A transition-based dependency parser. Read transitions.py first, then network.py."""
