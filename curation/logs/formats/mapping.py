"""`--map` for formats whose messages need no map."""

from typing import Any

from curation.logs.files.field_names import MISSING, follow, key_for, steps_of
from curation.logs.formats.log_format import Paths
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.payloads import read_documents


def remapped(draft: ConversationDraft, record: Any, paths: Paths) -> ConversationDraft:
    """A path leads into the record, or else into the metadata that was read from it."""
    for name, path in paths:
        steps = steps_of(path)
        key, value = mapped_value(draft, record, steps)
        if value is not MISSING:
            setattr(draft, name, read_documents(value) if name == "documents" else value)
            # It must not stay behind as metadata, under whichever name it was read.
            draft.metadata = {
                k: each
                for k, each in draft.metadata.items()
                if each != value or k not in (key, steps[-1])
            }
    return draft


def mapped_value(
    draft: ConversationDraft, record: Any, steps: tuple[str, ...]
) -> tuple[str | None, Any]:
    """The metadata key at which the path begins, if any, and the value or MISSING."""
    value = follow(record, steps)
    key, rest = key_for(draft.metadata, steps[1:] if steps[0] == "metadata" else steps)
    if key is not None and value is MISSING:
        value = follow(draft.metadata[key], rest)
    return key, value
