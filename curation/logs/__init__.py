"""Reads the files that users bring: logs, answers tables and the gate's outputs."""
