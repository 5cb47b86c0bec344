"""Tries and saves redaction settings, and reports which ones the stored text was redacted with."""

from collections.abc import MutableMapping
from contextlib import ExitStack
from typing import Any

import tomlkit

from curation.disk import written_unless_failed
from curation.errors import BadInput, Conflict
from curation.model.privacy import SettingsInUse
from curation.model.redaction_settings import RedactionSettings
from curation.model.toml_text import parse_toml
from curation.store.conversations.records import count_by_settings
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.core.settings import SETTINGS_FILE, Settings, redactor_for

LONGEST_TRIAL = 50_000

_EDITABLE = ("always_remove", "never_remove", "patterns", "kinds")


@needs("curator")
def settings_in_use(context: Context) -> list[SettingsInUse]:
    """Count the conversations by the settings that redacted them, the present settings first."""
    present = context.settings.redaction.digest()
    with context.database.reading() as tx:
        found = [
            SettingsInUse(digest=digest, current=digest == present, conversations=n, settings=given)
            for digest, given, n in count_by_settings(tx)
        ]
    return sorted(found, key=lambda each: (not each.current, -each.conversations))


@needs("admin")
def try_redaction(context: Context, settings: RedactionSettings, text: str) -> str:
    """Redact a text with trial settings. Neither is stored."""
    if len(text) > LONGEST_TRIAL:
        raise BadInput(
            f"Try up to {LONGEST_TRIAL:,} characters.", hint="`goldsift preview` takes files."
        )
    return redactor_for(_over_the_saved(context, settings)).redact_texts([text])[0]


@needs("admin")
def save_redaction_settings(
    context: Context, settings: RedactionSettings, *, replacing: RedactionSettings
) -> None:
    """Save the settings if the file still holds `replacing`. Its comments are kept."""
    from curation.redaction.custom.custom_rules import CustomRules

    CustomRules(_over_the_saved(context, settings))
    file = context.folder / SETTINGS_FILE
    # The write lock keeps two admins from both passing the check.
    with ExitStack() as undo, context.database.writing() as tx:
        if context.settings.redaction.digest() != replacing.digest():
            raise Conflict("Nothing was saved, because the settings changed while you edited them.")
        document = tomlkit.parse(file.read_bytes().decode("utf-8-sig"))
        _update(document.setdefault("redaction", tomlkit.table()), settings)
        data = tomlkit.dumps(document).encode()
        Settings.checked(parse_toml(data, where=SETTINGS_FILE), where=SETTINGS_FILE)
        # Record only the fields' names, since the words to remove are as private as a log.
        if changed := [n for n in _EDITABLE if getattr(settings, n) != getattr(replacing, n)]:
            record_event(context, tx, "settings.changed", "redaction", ", ".join(changed))
        undo.enter_context(written_unless_failed(file, data))


def _over_the_saved(context: Context, settings: RedactionSettings) -> RedactionSettings:
    """Merge in the editable fields. Recognizers are code, so only the file may name them."""
    return context.settings.redaction.model_copy(
        update={n: getattr(settings, n) for n in _EDITABLE}
    )


def _update(table: MutableMapping[str, Any], settings: RedactionSettings) -> None:
    """Update the TOML table entry by entry, so that unchanged entries keep their comments."""
    for name, wanted in settings.model_dump(mode="json", include=set(_EDITABLE)).items():
        if not wanted and name not in table:
            continue
        empty = tomlkit.inline_table() if isinstance(wanted, dict) else tomlkit.array()
        present = table.setdefault(name, empty)
        for gone in [each for each in present if each not in wanted]:
            if isinstance(wanted, dict):
                del present[gone]
            else:
                present.remove(gone)
        if isinstance(wanted, dict):
            present.update({key: new for key, new in wanted.items() if present.get(key) != new})
        else:
            present.extend([each for each in dict.fromkeys(wanted) if each not in present])
