"""Word lists that tell names from ordinary words."""
