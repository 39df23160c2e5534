"""What the commands share: options, reading input, printing results, following a run."""
