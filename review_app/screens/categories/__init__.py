"""The Categories screen."""
