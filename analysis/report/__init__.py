"""The paper's tests and figures, on a study's own data."""
