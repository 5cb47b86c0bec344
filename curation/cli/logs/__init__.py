"""Commands that preview, import, search and summarise logs."""
