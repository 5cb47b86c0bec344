from .diagnosis import diagnose
from .findings import Diagnosis

__all__ = ["Diagnosis", "diagnose"]
