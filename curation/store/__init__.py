"""The database's tables and queries, in the same groups as `workspace`."""
