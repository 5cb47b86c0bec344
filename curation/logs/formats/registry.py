"""Every format, in the order in which they are tried. The most particular come first."""

from typing import Any

from curation.logs.drafts import LogFormat
from curation.logs.formats import chat

FORMATS = {each.name: each for each in (chat.FORMAT,)}


def format_of(record: dict[str, Any]) -> LogFormat | None:
    return next((each for each in FORMATS.values() if each.recognises(record)), None)
