"""Finds a value again wherever else it appears in a conversation."""
