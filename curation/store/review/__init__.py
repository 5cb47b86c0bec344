"""Tables for rubrics, assignments, labels, resolutions and failure categories."""
