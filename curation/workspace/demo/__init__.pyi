from .folder import can_hold_demo as can_hold_demo
from .folder import is_demo as is_demo
from .folder import make_demo as make_demo
