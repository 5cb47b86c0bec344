"""The `[redaction]` table of a workspace's settings."""

from pydantic import Field

from curation.model.digests import digest_of
from curation.model.record import Record

# Raise this when the rules or the model find notably more. Text that was stored before then
# counts as redacted under earlier settings, and the team is offered `redaction again`.
EDITION = 2


class RecognizerFile(Record):
    path: str
    text: str


def recognizer_file(entry: str) -> str | None:
    """Return the file of `FILE.yaml` or `FILE.py:Class`, and None for `module:Class`."""
    if entry.lower().endswith((".yaml", ".yml")):
        return entry
    place = entry.rpartition(":")[0]
    return place if place.endswith(".py") else None


class RedactionSettings(Record):
    """What redaction removes. `patterns` maps a kind to an expression, and `kinds` turns kinds off.

    `recognizer_files` are read along with the settings file. So they reach every worker, and an
    edit to one counts as a change of the settings.
    """

    patterns: dict[str, str] = Field(default_factory=dict)
    always_remove: tuple[str, ...] = ()
    never_remove: tuple[str, ...] = ()
    kinds: dict[str, bool] = Field(default_factory=dict)
    recognizers: tuple[str, ...] = ()
    recognizer_files: dict[str, RecognizerFile] = Field(default_factory=dict, repr=False)
    allow_languages: tuple[str, ...] = ()
    model_folder: str | None = None

    def digest(self) -> str:
        """Identify what is removed. The model's folder and the allowed languages do not count."""
        lists = [sorted(self.always_remove), sorted(self.never_remove)]
        if self.recognizers:
            files = sorted(self.recognizer_files.items())
            lists += [sorted(self.recognizers), [file.text for _, file in files]]
        return digest_of([EDITION, self.patterns, self.kinds, *lists])[:16]
