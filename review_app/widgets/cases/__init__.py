"""Forms and views of golden cases and proposals."""
