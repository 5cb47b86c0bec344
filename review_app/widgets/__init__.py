"""Components and panels that several screens share."""
