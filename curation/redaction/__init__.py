"""Finds personal data and replaces it with numbered placeholders."""
