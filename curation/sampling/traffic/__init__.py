"""Traffic by period, and the alarm on a rise in errors or other signals."""
