"""Faults that runs must survive. docs/serving.md has the commands and counts."""
