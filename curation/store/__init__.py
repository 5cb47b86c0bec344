"""The database: a module per family of records, and the migrations."""
