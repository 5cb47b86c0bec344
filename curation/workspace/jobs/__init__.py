"""Long work that runs in a thread of the server: starting, following, cancelling and resuming."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
