"""The checks of `goldsift doctor`. They change nothing, and need no workspace that opens."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
