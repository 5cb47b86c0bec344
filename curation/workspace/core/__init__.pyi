from .actors import actor_named
from .context import Context
from .database_identity import URL_VARIABLE, is_workspace
from .settings import read_settings, redactor_for
from .sign_in_settings import SECRET_VARIABLE, OidcSettings

__all__ = [
    "SECRET_VARIABLE",
    "URL_VARIABLE",
    "Context",
    "OidcSettings",
    "actor_named",
    "is_workspace",
    "read_settings",
    "redactor_for",
]
