from .actors import actor_named as actor_named
from .context import Context as Context
from .database_identity import URL_VARIABLE as URL_VARIABLE
from .database_identity import is_workspace as is_workspace
from .settings import read_settings as read_settings
from .settings import redactor_for as redactor_for
from .sign_in_settings import SECRET_VARIABLE as SECRET_VARIABLE
from .sign_in_settings import OidcSettings as OidcSettings
