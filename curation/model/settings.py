"""A workspace's settings, as written in its `goldsift.toml`."""

from pydantic import Field

from curation.model.record import Record
from curation.model.redaction_settings import RedactionSettings
from curation.model.sign_in_settings import SignInSettings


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
