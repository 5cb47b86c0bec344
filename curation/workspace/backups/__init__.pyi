from .creation import back_up
from .restoration import restore

__all__ = ["back_up", "restore"]
