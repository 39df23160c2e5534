"""Pictures of the computations in `engine/ideas/`."""
