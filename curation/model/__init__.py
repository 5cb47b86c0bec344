"""Records and their digests. No input or output happens here."""
