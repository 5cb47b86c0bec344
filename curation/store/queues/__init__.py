"""Tables for queues, their items and their samples."""
