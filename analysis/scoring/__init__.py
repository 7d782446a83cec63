"""From one trial's samples and messages to its row."""
