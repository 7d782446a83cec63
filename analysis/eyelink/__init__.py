"""The tracker's own files, ASC and EDF."""
