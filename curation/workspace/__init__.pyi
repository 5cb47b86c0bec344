from .opening import create_workspace, open_workspace

__all__ = ["create_workspace", "open_workspace"]
