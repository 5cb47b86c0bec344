"""The Golden sets screen."""
