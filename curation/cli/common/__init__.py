"""Options and printing that the commands share."""
