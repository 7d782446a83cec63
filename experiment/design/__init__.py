"""A study's design: its config, texts and questionnaires, which are loaded together."""
