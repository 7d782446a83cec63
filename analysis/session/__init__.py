"""The session folder's format, and reading it."""
