"""The Pass rate screen."""
