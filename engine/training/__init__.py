"""The one training driver, and what it asks of a lab."""
