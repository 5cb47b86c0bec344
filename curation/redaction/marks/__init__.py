"""Removes a value that a reviewer marked, and recognises it later without storing it."""
