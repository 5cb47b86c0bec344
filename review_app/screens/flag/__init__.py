"""The Flag screen."""
