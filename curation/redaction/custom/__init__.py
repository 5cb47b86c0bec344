"""What a team adds or allows: patterns, protected words, recognizers and teammates' names."""
