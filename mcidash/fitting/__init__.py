"""Closed-form parts that harmonizers and classifiers share."""
