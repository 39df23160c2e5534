"""Experiments: a claim, the runs that test it, and a verdict computed from their scores."""
