"""One module for each log format. `log_format.py` defines one, and `registry.py` lists them."""
