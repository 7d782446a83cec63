"""Optimisers and samplers. They know nothing of the trust game."""
