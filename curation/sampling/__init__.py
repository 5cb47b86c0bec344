"""The text-free catalog of a log, and the ways to draw from it."""
