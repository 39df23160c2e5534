"""The files that people bring, as examples."""
