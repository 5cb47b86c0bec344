"""The text-free catalog of a log, the ways to sample from it, and its traffic."""
