"""Tables for marks and erasures, and the statements that remove stored text."""
