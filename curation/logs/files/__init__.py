"""Turns a file into records, whatever its type, compression or location."""
