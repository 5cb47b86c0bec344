"""Goldsift: human review and golden-set curation."""
