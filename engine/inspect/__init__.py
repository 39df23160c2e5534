"""Looking inside a model: what it can be asked, and what it answers."""
