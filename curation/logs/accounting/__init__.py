"""Accounts for every text of a record: it is kept, reported as left out, or the record is rejected.

Nothing here knows a format. It compares the records as they were logged with what was read.
"""
