"""Statistics on tables of answers. No input or output happens here."""
