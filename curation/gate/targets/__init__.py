"""Calls the application under test, as a Python function or an HTTP endpoint."""
