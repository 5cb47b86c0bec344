"""The workspace's settings file, and the redactor that it describes."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from curation.model.record import Record
from curation.model.redaction_settings import RecognizerFile, RedactionSettings, recognizer_file
from curation.model.toml_text import parse_toml
from curation.workspace.core.sign_in_settings import SignInSettings

if TYPE_CHECKING:
    from curation.redaction.redactor import Redactor


class ReviewSettings(Record):
    assignment_minutes: float = Field(default=15, gt=0, le=7 * 24 * 60)


class GoldenSettings(Record):
    self_approval: bool = False


class FlagSettings(Record):
    per_minute: int = Field(default=600, ge=1)


class Settings(Record):
    redaction: RedactionSettings = RedactionSettings()
    review: ReviewSettings = ReviewSettings()
    golden: GoldenSettings = GoldenSettings()
    flags: FlagSettings = FlagSettings()
    sign_in: SignInSettings = SignInSettings()


SETTINGS_FILE = "goldsift.toml"

FIRST_SETTINGS = """\
# Goldsift's settings. A line that starts with # shows a default or an example.

[redaction]
# always_remove = ["Project Falcon"]
# never_remove = ["Jenkins"]
# patterns = { MEMBER_ID = 'M-\\d{6}' }
# kinds = { IP = false }
# recognizers = ["recognizers.yaml", "recognizers.py:BadgeRecognizer"]
# allow_languages = ["sw"]
# model_folder = "path/to/name-model"

[review]
# assignment_minutes = 15

[golden]
# self_approval = false

[flags]
# per_minute = 600

[sign_in]
# idle_hours = 12
# session_days = 7
"""


def read_settings(folder: Path) -> Settings:
    """Read the folder's settings file, or return the defaults if it has none."""
    file = folder / SETTINGS_FILE
    settings = _parse_settings(file.read_bytes(), str(file)) if file.is_file() else Settings()
    if not settings.redaction.recognizers:
        return settings
    files = {}
    for name in filter(None, map(recognizer_file, settings.redaction.recognizers)):
        # A missing file stops redaction later. It must not stop an erasure or a backup.
        with suppress(OSError, ValueError):
            path = (folder / name).absolute()
            files[name] = RecognizerFile(path=str(path), text=path.read_text("utf-8-sig"))
    redaction = settings.redaction.model_copy(update={"recognizer_files": files})
    return settings.model_copy(update={"redaction": redaction})


def redactor_for(settings: RedactionSettings) -> "Redactor":
    return _cached_redactor(settings.model_dump_json())


@lru_cache(maxsize=8)
def _parse_settings(data: bytes, where: str) -> Settings:
    return Settings.checked(parse_toml(data, where=where), where=where)


@lru_cache(maxsize=8)
def _cached_redactor(settings_json: str) -> "Redactor":
    # Presidio takes seconds to import, and most commands never redact.
    from curation.redaction.redactor import Redactor

    return Redactor(RedactionSettings.model_validate_json(settings_json))
