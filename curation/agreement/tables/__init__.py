"""Agreement and pass rates from answers tables, with no workspace or rubric."""
