"""Finds lists and objects that were not read, although each text in them is too short to count."""

import re
from dataclasses import dataclass, field
from typing import Any

from curation.logs.accounting.kept_text import KeptText
from curation.logs.accounting.logged_texts import ANY, Path, is_sizeable
from curation.logs.files.json_values import as_text, decoded_cell
from curation.logs.normalize.conversations import ConversationDraft

# A word or a name such as get_hours, unlike an id, a time, a version or an address.
_WORDS = re.compile(r"[^\W\d]+(?:[ ,.'-]+\w+){0,4}[.!?]?")
_CODE = re.compile(r"[^\W\d]\S*\d")
_OF_STEPS = re.compile("tool|function|action|step", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_FEWEST_WORDS, _FEWEST_VALUES = 2, 3


@dataclass(slots=True)
class _Tally:
    """What a value holds, and the unread structures found in it so far."""

    values: int = 0
    lost: set[str] = field(default_factory=set)
    kept: set[str] = field(default_factory=set)
    # Whether a part of it is a message, or a text that is accounted for by itself.
    has_text: bool = False
    unread: dict[str, Path] = field(default_factory=dict)


def unread_structures(draft: ConversationDraft, kept: KeptText) -> dict[str, Path]:
    """Return each outermost such structure as JSON, with its field.

    Tools note much about themselves in lists of events and in the records that are joined, such as
    spans. There, only a field that is named for tools or steps counts.
    """
    found: dict[str, Path] = {}
    for entry in draft.entries or [draft.entry]:
        if entry.part is not None or not isinstance(entry.value, dict):
            continue
        for key, value in entry.value.items():
            if type(value) not in (dict, list) or value in (draft.messages, draft.metadata):
                continue
            if not draft.entries or _OF_STEPS.search(key):
                spoken = {turn["content"] for turn in draft.messages}
                found |= _tally(value, (key,), kept, spoken).unread
    return found


def _tally(value: Any, path: Path, kept: KeptText, spoken: set[str]) -> _Tally:
    if isinstance(value, str) and value and value in spoken:
        return _Tally(has_text=True)
    value, tally = decoded_cell(value), _Tally()
    if not isinstance(value, dict | list):
        tally.values = int(value not in (None, ""))
        if isinstance(value, str) and is_sizeable(value):
            tally.has_text = True
        elif isinstance(value, str) and _is_wording(value):
            (tally.kept if kept.holds_value(value) else tally.lost).add(value)
        return tally
    members = value.items() if isinstance(value, dict) else ((ANY, each) for each in value)
    for key, each in members:
        inner = _tally(each, (*path, str(key)), kept, spoken)
        tally.values += inner.values
        tally.lost |= inner.lost
        tally.kept |= inner.kept
        tally.has_text |= inner.has_text
        tally.unread |= inner.unread
    is_unread = not tally.has_text and len(tally.lost) > len(tally.kept)
    is_member = any(key == ANY or _DIGIT.search(key) for key in path[1:])
    is_judged = not is_member or any(map(_OF_STEPS.search, path))
    if (
        is_unread
        and is_judged
        and len(tally.lost) >= _FEWEST_WORDS
        and tally.values >= _FEWEST_VALUES
    ):
        tally.unread = {as_text(value): path}
    return tally


def _is_wording(text: str) -> bool:
    return len(text) < 60 and bool(_WORDS.fullmatch(text)) and not _CODE.match(text)
