"""What the language and imaging markers are."""
