"""The `golden` commands: proposals, releases and exports."""
