"""The Rubrics screen."""
