from .context import Context as Context
from .context import actor_named as actor_named
from .database_identity import URL_VARIABLE as URL_VARIABLE
from .database_identity import is_workspace as is_workspace
from .settings import SECRET_VARIABLE as SECRET_VARIABLE
from .settings import OidcSettings as OidcSettings
from .settings import read_settings as read_settings
from .settings import redactor_for as redactor_for
