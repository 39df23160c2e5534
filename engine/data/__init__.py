"""Readers, the data catalogue, demo data and batching."""
