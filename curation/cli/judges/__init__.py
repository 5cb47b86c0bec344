"""Commands that define and run judges, and that import and export verdicts."""
