"""The `[redaction]` table of a workspace's settings."""

from pydantic import Field

from curation.model.digests import digest_of
from curation.model.record import Record

# Raise this when the rules or the model find notably more. Text that was stored before then
# counts as redacted under earlier settings, and the team is offered `redaction again`.
EDITION = 2


class RedactionSettings(Record):
    """`patterns` maps a placeholder's kind to a regular expression; `kinds` turns kinds off."""

    patterns: dict[str, str] = Field(default_factory=dict)
    always_remove: tuple[str, ...] = ()
    never_remove: tuple[str, ...] = ()
    kinds: dict[str, bool] = Field(default_factory=dict)
    allow_languages: tuple[str, ...] = ()
    model_folder: str | None = None

    def digest(self) -> str:
        """Identify what is removed. The model's folder and the allowed languages do not count."""
        lists = [sorted(self.always_remove), sorted(self.never_remove)]
        return digest_of([EDITION, self.patterns, self.kinds, *lists])[:16]
