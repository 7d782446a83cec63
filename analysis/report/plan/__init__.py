"""A lab's own hypotheses, from its analysis.yaml to its section of the report."""
