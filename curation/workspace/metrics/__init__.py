"""Inter-rater agreement, judge calibration, pass rates and failures in a workspace."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
