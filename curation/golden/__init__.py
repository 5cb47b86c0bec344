"""Golden sets: proposals, releases and their verification."""
