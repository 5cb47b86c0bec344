"""The `goldsift` command, with a folder for each stage of the work."""
