"""Judges: their definitions, clients and runs."""
