"""Starter models with their cards, puzzles and help texts."""

from pathlib import Path

ASSETS = Path(__file__).parent
