"""The workspace's settings file, and the redactor that it describes."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from curation.model.loopback import is_loopback
from curation.model.record import Record
from curation.model.redaction_settings import RecognizerFile, RedactionSettings, recognizer_file
from curation.model.toml_text import parse_toml

SECRET_VARIABLE = "GOLDSIFT_OIDC_SECRET"


class OidcSettings(Record):
    issuer: str
    client_id: str = Field(min_length=1)
    # Without these, only people whom an admin has added get in.
    join_domains: tuple[str, ...] = ()
    join_role: Literal["reporter", "reviewer"] = "reviewer"

    @field_validator("issuer")
    @classmethod
    def _is_safe_to_call(cls, issuer: str) -> str:
        address = urlsplit(issuer)
        schemes = ("https", "http") if is_loopback(address.hostname or "") else ("https",)
        if address.scheme not in schemes or not address.hostname or "/.well-known/" in issuer:
            raise ValueError("give the provider's https:// address, without /.well-known/")
        return issuer

    @field_validator("join_domains")
    @classmethod
    def _as_after_the_at_sign(cls, domains: tuple[str, ...]) -> tuple[str, ...]:
        domains = tuple(each.strip().removeprefix("@").lower() for each in domains)
        if not all(each.replace(".", "").replace("-", "").isalnum() for each in domains):
            raise ValueError("write each domain in full, such as example.org")
        return domains


class SignInSettings(Record):
    idle_hours: float = Field(default=12, gt=0, le=365 * 24)
    session_days: float = Field(default=7, gt=0, le=365)
    oidc: OidcSettings | None = None


if TYPE_CHECKING:
    from curation.redaction.redactor import Redactor


class ReviewSettings(Record):
    assignment_minutes: float = Field(default=15, gt=0, le=7 * 24 * 60)


class GoldenSettings(Record):
    self_approval: bool = False
    max_grader_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)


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
# The most, in US dollars, that one trial or release may spend on asking a grader.
# max_grader_cost = 1.0

[flags]
# per_minute = 600

[sign_in]
# idle_hours = 12
# session_days = 7
"""


def read_settings(folder: Path) -> Settings:
    """Read the folder's settings file, or return the defaults if it has none."""
    file = f"{folder}{os.sep}{SETTINGS_FILE}"
    try:
        settings = _parse_settings(_bytes_of(file), file)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return Settings()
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


def _bytes_of(file: str) -> bytes:
    """Every request reads the file, and `Path.read_bytes` makes twice as many system calls."""
    descriptor = os.open(file, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: os.read(descriptor, 2**16), b""))
    finally:
        os.close(descriptor)


@lru_cache(maxsize=8)
def _parse_settings(data: bytes, where: str) -> Settings:
    return Settings.checked(parse_toml(data, where=where), where=where)


@lru_cache(maxsize=8)
def _cached_redactor(settings_json: str) -> "Redactor":
    # Presidio takes seconds to import, and most commands never redact.
    from curation.redaction.redactor import Redactor

    return Redactor(RedactionSettings.model_validate_json(settings_json))
