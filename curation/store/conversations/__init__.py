"""The table of redacted conversations, and its search."""
