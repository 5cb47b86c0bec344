"""Checks on one output. Each kind is a class in `kinds/`, and `registry.py` lists them."""
