"""Commands for queues, rubrics, labels and resolutions."""
