"""The markers of one participant in one conversation, a family to a module."""
