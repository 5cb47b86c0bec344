"""Inter-rater agreement: kappa, alpha and AC1, and what they say about the reviewers."""
