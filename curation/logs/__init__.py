"""Reads the files that users bring: logs, answers tables and the gate's outputs.

`files` turns bytes into entries, `formats` turns entries into drafts of conversations with the help
of `normalize`, and `reader` runs these steps.
"""
