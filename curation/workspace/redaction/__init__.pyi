from .preview import preview_logs as preview_logs
from .preview import settings_tried as settings_tried
from .settings import save_redaction_settings as save_redaction_settings
from .settings import settings_in_use as settings_in_use
from .settings import try_redaction as try_redaction
