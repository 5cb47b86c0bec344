"""Deterministic checks on one output."""
