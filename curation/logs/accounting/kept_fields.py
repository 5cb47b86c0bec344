"""Keeps as metadata the fields that `--map metadata.NAME=PATH` names."""

from collections.abc import Iterator
from typing import Any

from curation.logs.accounting.logged_texts import ANY, leaves, texts_of
from curation.logs.files.field_names import MISSING, follow, steps_of
from curation.logs.files.records import FileEntry
from curation.logs.formats.log_format import Paths
from curation.logs.normalize.conversations import ConversationDraft


def keep_fields(draft: ConversationDraft, paths: Paths) -> None:
    for name, path in paths:
        if (value := value_at(draft, path)) is not MISSING:
            # The draft may share its metadata with the record, or with another draft.
            others = draft.metadata.items()
            draft.metadata = {k: each for k, each in others if (k, each) != (path, value)}
            draft.metadata[name] = value


def value_at(draft: ConversationDraft, path: str) -> Any:
    """Return what a conversation's records have at a path, as a list if that is several values."""
    steps, found = steps_of(path), []
    for entry in draft.entries or [draft.entry]:
        for value in _values(entry, steps, is_joined=bool(draft.entries)):
            if value not in found:
                found.append(value)
    filled = [value for value in found if value not in (None, "")] or found[:1]
    return MISSING if not filled else filled[0] if len(filled) == 1 else filled


def _values(entry: FileEntry, steps: tuple[str, ...], *, is_joined: bool) -> Iterator[Any]:
    if entry.part is not None:
        # The rest of this record is other conversations', whose values must not be stored here.
        own = [value for path, value in leaves(entry.part) if _is_at(path, steps)]
        yield from own or (text for text, path in texts_of(entry).items() if _begins(path, steps))
    elif ANY not in steps and (value := follow(entry.value, steps)) is not MISSING:
        yield value
    elif is_joined or len(steps) > 1:
        yield from (value for path, value in leaves(entry.value) if _is_at(path, steps))


def _is_at(path: tuple[str, ...], steps: tuple[str, ...]) -> bool:
    """A path may be written as the report of left-out text has it, or be a span's attribute."""
    starts = [0, *(at + 1 for at, key in enumerate(path) if key in ("attributes", "tags"))]
    return any(_begins(path[start:], steps) for start in starts)


def _begins(path: tuple[str, ...], steps: tuple[str, ...]) -> bool:
    """Whether a path begins with these steps. A key may hold dots, and * stands for any key."""
    if not steps or not path:
        return not steps
    own = path[0].split(".")
    fits = all(step in (each, ANY) for each, step in zip(own, steps, strict=False))
    return (fits and _begins(path[1:], steps[len(own) :])) or (
        steps[0] == ANY and len(own) > 1 and _begins(path[1:], steps[1:])
    )
