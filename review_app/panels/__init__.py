"""Parts of screens that are long enough for a file of their own."""
