"""The rules of review: rubrics, assignments, labels, resolutions and categories."""
