"""The Resolve screen."""
