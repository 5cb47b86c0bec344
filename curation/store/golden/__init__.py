"""Tables for golden cases, proposals and releases."""
