"""The `[redaction]` table of a workspace's settings."""

from pydantic import Field

from curation.model.digests import digest_of
from curation.model.record import Record


class RedactionSettings(Record):
    """`patterns` maps a placeholder's kind to a regular expression; `kinds` turns kinds off."""

    patterns: dict[str, str] = Field(default_factory=dict)
    always_remove: tuple[str, ...] = ()
    never_remove: tuple[str, ...] = ()
    kinds: dict[str, bool] = Field(default_factory=dict)
    model_folder: str | None = None

    def digest(self) -> str:
        """Identify what is removed. Where the model lies makes no difference to that."""
        lists = [sorted(self.always_remove), sorted(self.never_remove)]
        return digest_of([self.patterns, self.kinds, *lists])[:16]
