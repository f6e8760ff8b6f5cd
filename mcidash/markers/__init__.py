"""What the language markers are."""
