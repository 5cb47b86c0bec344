"""The REST routes. Each module covers one topic, and has a `routes` list."""
