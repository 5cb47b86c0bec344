"""Brings any provider's messages, traces and metadata to one shape."""
