"""The use cases, which the commands, the app and the Python API all call.

Each folder is a group of them, and its `__init__.pyi` lists what it offers. A name is imported on
first use, so that a command loads only the libraries that it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
