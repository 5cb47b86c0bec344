"""The checks of `goldsift doctor`. They change nothing, and need no workspace that opens."""
