from .folder import can_hold_demo, is_demo, make_demo

__all__ = ["can_hold_demo", "is_demo", "make_demo"]
