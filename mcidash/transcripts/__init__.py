"""From transcripts to a table of language markers. It needs the `transcripts` extra."""
