"""Runs redaction on several cores or on a Dask cluster."""
