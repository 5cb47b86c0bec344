"""The kinds of check. Class docstrings and field descriptions appear in the published schemas."""
