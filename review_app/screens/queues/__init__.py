"""The Queues screen."""
