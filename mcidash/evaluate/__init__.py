"""Splits, pipelines and the statistics of their held-out predictions."""
