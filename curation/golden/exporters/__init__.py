"""Releases as the files that other eval tools load: a module per tool."""
