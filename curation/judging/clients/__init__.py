"""The ways of reaching a judge. Each imports its maker's library, so is imported on demand."""
