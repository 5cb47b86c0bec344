"""Drafts, varies and inspects golden cases. Nothing here needs a workspace."""
