"""The catalog: a text-free index of every conversation that was read from the logs."""
