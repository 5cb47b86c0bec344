"""Commands that run the gate, and that read its stored runs."""
