"""The Add logs screen."""
