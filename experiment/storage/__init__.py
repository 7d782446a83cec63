"""Writes a session's folder so that it survives a crash, a power cut and a full disk."""
