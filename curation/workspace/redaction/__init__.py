"""Redacts text on its way into a workspace, and keeps erased and marked text out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
