"""Statistics on answers: inter-rater agreement, judge calibration and pass rates.

Nothing here reads or writes a file or the database.
"""
