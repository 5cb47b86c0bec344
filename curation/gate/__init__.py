"""The gate: tests an application's outputs against a release. It needs no database."""
