"""The viewer: read-only pages that replay each trial, and say how it was scored."""
