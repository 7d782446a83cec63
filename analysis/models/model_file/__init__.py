"""Reads, checks and compiles the Python file in which a lab writes a learning model of its own."""
