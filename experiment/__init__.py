"""Runs sessions."""
