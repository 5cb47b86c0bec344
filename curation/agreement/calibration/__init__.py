"""A judge's accuracy against reviewers, and the rule that decides whether it is trusted."""
