"""The goldsift command: a module per command group."""
