"""Cuts conversations into fields, pieces, sentences and words, and decodes escapes."""
