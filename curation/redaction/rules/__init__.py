"""Rules that find personal data by its shape, its checksum, or the key or label beside it."""
