"""Reads and checks the tables of trials that users give."""
