"""The report of a gate run, and its formats."""
