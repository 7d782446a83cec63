"""Reads the tracker's own files: the binary EDF, and the ASC, which is an EDF converted to text."""
