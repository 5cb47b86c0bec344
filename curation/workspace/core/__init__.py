"""What every use case needs: the open workspace, its settings, and the check of a role."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
