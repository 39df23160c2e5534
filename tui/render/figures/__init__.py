"""Pictures as figures for a report. Only `parts` may be imported before one is asked for."""
