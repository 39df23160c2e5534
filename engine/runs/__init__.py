"""Run folders: what they hold, and how they are started, followed and resumed."""
