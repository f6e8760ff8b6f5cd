"""Transcript files of every format, and whose speech in them counts."""
