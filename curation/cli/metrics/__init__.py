"""Commands that report agreement, calibration, pass rates and failures."""
