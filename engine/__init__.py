"""Everything that computes. Nothing here prints or draws."""
