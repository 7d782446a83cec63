"""Plumbing that knows nothing of the task: YAML, sheets, tables, output folders and parallel work."""
