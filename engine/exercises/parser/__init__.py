"""A dependency parser that builds its tree by moves."""
