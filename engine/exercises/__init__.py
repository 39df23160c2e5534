"""Exercises: one file each, in a folder for each track, and the checker that they share."""
