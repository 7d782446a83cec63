"""Fits the learning models to one person, and works out what follows from the fit."""
