"""The REST routes: a module for each topic, each with a `routes` list."""
