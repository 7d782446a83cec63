"""Models of choices: how people learn whom to trust, and how they explore."""
