"""The learning rules, and the form in which they read one person's trials."""
