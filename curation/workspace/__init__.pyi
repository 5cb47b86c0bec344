from .opening import create_workspace as create_workspace
from .opening import open_workspace as open_workspace
