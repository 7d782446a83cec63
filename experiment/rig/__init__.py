"""What a trial talks to: clock, display, keys and gaze source."""
