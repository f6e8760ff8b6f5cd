"""Detect mild cognitive impairment from language markers. The Python API is `mcidash.api`."""

__version__ = "0.1.0"
