"""The Propose screen."""
