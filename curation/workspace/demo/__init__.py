"""The demo: a workspace filled through the same use cases as any other."""
