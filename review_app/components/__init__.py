"""The Python side of the components whose JavaScript and CSS are in `assets/`."""
