"""The rules of the trust game, and the schedule of a session's trials."""
