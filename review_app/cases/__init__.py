"""The parts of the screens for golden sets."""
