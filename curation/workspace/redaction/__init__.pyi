from .preview import preview_logs, settings_tried
from .settings import save_redaction_settings, settings_in_use, try_redaction

__all__ = [
    "preview_logs",
    "save_redaction_settings",
    "settings_in_use",
    "settings_tried",
    "try_redaction",
]
